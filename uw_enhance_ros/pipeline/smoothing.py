"""Steadies a correction over time: it moves only as far as the picture has, and as fast as the user allows.

Changes are judged by medians, which a blinking light or a passing fish does not move, and against the scene's
own contrast, because murky scenes are amplified most.
"""

import math
from dataclasses import dataclass

import numpy as np

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.cells import cells_for, shrink_planes, toned

LEVEL = 1 / 255
#: The picture as a whole is judged on this many cells a side.
OUTLINE = 16
#: Added to a scene's contrast, so that noise in empty water is not taken for change.
NOISE = 3 * LEVEL
#: A cut: from one frame to the next, the median cell changes by this many contrasts, from none to sure.
CUT = (0.45, 0.75)
#: A fast pan changes every frame that much. So a cut must also be this many times the recent change.
SURPRISE = 2.5
#: A lamp or an exposure step: the quartiles move by this many contrasts, and levels, within about RECENT.
JUMP, JUMP_LEVELS = (0.5, 1.0), 6 * LEVEL
RECENT = 0.25
#: A cell has new content once it is this many contrasts from what its maps were made for.
NEW_CONTENT = (0.05, 0.4)
#: The share of the cells that is much of the picture.
MUCH = 0.1
#: A correction serves for up to this many seconds, while all but a few cells stay within some levels.
LONGEST_REUSE, FEW, UNCHANGED = 0.08, 0.04, 1.5 * LEVEL
#: In one time constant, the mean colour may move this much for each level that the picture has, plus a slack.
FOLLOWING, SLACK = 0.35, 2.5 * LEVEL
#: A shift between the channels shows this many times as much as one of all three.
HUE_WEIGHT = 1.5
#: The least share of full speed, so that it always arrives.
SLOWEST = 0.15


def _ramp(value: float, span: tuple[float, float]) -> float:
    return min(max((value - span[0]) / (span[1] - span[0]), 0), 1)


def _towards(old: Floats, new: Floats, rate: float | Floats) -> Floats:
    return np.asarray(old + (new - old) * rate, np.float32)


def _mean(planes: Floats) -> Floats:
    return planes.reshape(len(planes), 1, -1).sum(axis=2, keepdims=True) / np.float32(planes[0].size)


def _median(planes: Floats) -> Floats:
    ordered = np.sort(planes[:, ::2, ::2].reshape(len(planes), -1))
    return ordered[:, ordered.shape[1] // 2, None, None]


@dataclass(frozen=True)
class _Picture:
    outline: Floats
    quartiles: Floats

    @classmethod
    def of(cls, thumbnail: Floats) -> "_Picture":
        outline, quarter = shrink_planes(thumbnail, OUTLINE, OUTLINE).reshape(3, -1), OUTLINE**2 // 4
        return cls(outline, np.sort(outline)[:, quarter::quarter])

    @property
    def contrast(self) -> float:
        return float((self.quartiles[:, 2] - self.quartiles[:, 0]).sum()) / 6 + NOISE

    def distance(self, quartiles: Floats) -> float:
        return float(np.abs(self.quartiles - quartiles).sum()) / quartiles.size


@dataclass(frozen=True)
class _Past:
    correction: Correction[Floats]
    #: Each cell's gains, then what the maps add to it. Offsets alone mean nothing under other curves.
    effects: Floats
    #: The cells that the correction was made for, the same through its curves and matrix.
    cells: Floats
    tones: Floats
    #: Averaged over the time constant.
    quartiles: Floats
    previous: _Picture
    recent_quartiles: Floats
    recent_change: float


class Smoother:
    def __init__(self) -> None:
        self._past: _Past | None = None
        self._waited = 0.0

    def reused(self, thumbnail: Floats, elapsed: float) -> Correction[Floats] | None:
        """The last correction, if it is so new and the picture so little changed that no other is needed."""
        past = self._past
        if past is None or self._waited + elapsed > LONGEST_REUSE:
            return None
        changes = np.abs(shrink_planes(thumbnail, OUTLINE, OUTLINE).reshape(3, -1) - past.previous.outline)
        if (changes.sum(axis=0) > 3 * UNCHANGED).sum() > FEW * OUTLINE**2:
            return None
        self._waited += elapsed
        return past.correction

    def __call__(
        self, fresh: Correction[Floats], thumbnail: Floats, elapsed: float, time_constant: float
    ) -> Correction[Floats]:
        """The correction to apply, `elapsed` seconds after the last call."""
        elapsed, self._waited = elapsed + self._waited, 0
        picture, cells, past = _Picture.of(thumbnail), cells_for(fresh, thumbnail), self._past
        tones, effects = toned(fresh.curves, fresh.matrix, cells), fresh.maps.copy()
        effects[3:] += (effects[:3] - 1) * tones
        if past is None or elapsed == math.inf:
            self._past = _Past(fresh, effects, cells, tones, picture.quartiles, picture, picture.quartiles, 0)
            return fresh

        old, contrast = past.correction, picture.contrast
        changes = np.sort(np.abs(picture.outline - past.previous.outline).sum(axis=0))
        change = float(changes[len(changes) // 2]) / 3
        cut = _ramp(change / max(contrast, SURPRISE * past.recent_change / CUT[1]), CUT)
        jump = _ramp((picture.distance(past.recent_quartiles) - JUMP_LEVELS) / contrast, JUMP)

        # A change of the whole picture, as when the exposure hunts, passes without being amplified.
        common = _median(cells - past.cells)
        known, old_effects = past.cells + common, past.effects.copy()
        old_tones = toned(old.curves, old.matrix, known)
        old_effects[3:] -= _mean(old_tones - past.tones) - common

        shift = _mean(tones - old_tones + effects[3:] - old_effects[3:]).ravel().tolist()
        wanted = abs(sum(shift)) / 3 + HUE_WEIGHT * (max(shift) - min(shift))
        allowed = FOLLOWING * float(np.abs((picture.quartiles - past.quartiles).mean(axis=1)).max()) + SLACK
        full_rate = max(1 - math.exp(-elapsed / time_constant), cut, jump)
        rate = max(full_rate * max(allowed / max(wanted, allowed), SLOWEST), cut, jump)

        # The maps' pattern belongs to places in the picture, and would be a halo if it lagged behind them.
        novelty = np.abs(cells - known).sum(axis=0) / (3 * contrast)
        local_rate = ((novelty - NEW_CONTENT[0]) / (NEW_CONTENT[1] - NEW_CONTENT[0])).clip(rate, 1)
        haste = local_rate - rate
        early = (effects - old_effects) * haste
        # Where much of the picture is new, that would shift all of it, so the mean keeps to the slow rate.
        early -= _mean(early) * haste / max(float(haste.mean()), MUCH * float(haste.max()), NOISE)
        effects = _towards(old_effects, effects, rate) + early

        cells = _towards(known, cells, local_rate)
        curves, matrix = _towards(old.curves, fresh.curves, rate), _towards(old.matrix, fresh.matrix, rate)
        maps, tones = effects.copy(), toned(curves, matrix, cells)
        maps[3:] -= (maps[:3] - 1) * tones
        steady = Correction(_towards(old.sharpen, fresh.sharpen, rate), curves, matrix, maps)

        recent_rate = 1 - math.exp(-elapsed / RECENT)
        self._past = _Past(
            steady,
            effects,
            cells,
            tones,
            quartiles=_towards(past.quartiles, picture.quartiles, full_rate),
            previous=picture,
            recent_quartiles=_towards(past.recent_quartiles, picture.quartiles, recent_rate),
            recent_change=past.recent_change + (change - past.recent_change) * recent_rate,
        )
        return steady
