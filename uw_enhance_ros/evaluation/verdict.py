"""Whether any method beats the raw image: once for viewing, and once for tracking.

A method helps if it clearly gains something and clearly loses nothing. UIQM and UCIQE have no say, because
both reward noise and harsh colour.
"""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from uw_enhance_ros.evaluation.figures import why_unavailable
from uw_enhance_ros.evaluation.intervals import estimate
from uw_enhance_ros.evaluation.methods import RAW
from uw_enhance_ros.evaluation.scoring import ScoredExcerpt
from uw_enhance_ros.evaluation.tracking import GAPS


class Check(NamedTuple):
    """A change from raw is clear if it passes both margins and its confidence interval leaves out zero."""

    score: str
    better: int
    """1 if more is better, -1 if less is."""
    gain: str | None
    """None where only a loss counts."""
    loss: str
    margin: float = 0
    relative_margin: float = 0
    quantile: float | None = None
    """Of the gains. None takes their mean."""
    ceiling: float = np.inf
    """Higher scores count as this."""


_KEEP_RAW = "Keep the raw image."
_LAUNCH = ("ros2", "launch", "uw_enhance_ros", "enhance.launch.py")
#: A chain costs time, so each further model has to bring this much more to a tracker.
_WORTH_ANOTHER_MODEL = 1.05
_FEW_MATCHES = 10  # added to each count, so that one which is nearly nil does not decide the winner
_OFTEN_POOR = 25  # percent of the frames

_PUMPING = Check("drift", -1, None, "pumps over seconds", margin=15, quantile=0.05)
_FLICKER = Check("flicker", -1, None, "flickers", margin=1)
# Noise also raises sharpness, so a rise earns nothing.
_SHARPNESS = Check("sharpness", 1, None, "blurs detail", relative_margin=0.15)
_WITH_REFERENCES = (
    Check("psnr", 1, "closer to the references", "further from the references", margin=0.5),
    Check("ssim", 1, "truer structure", "less true structure", margin=0.01),
    _FLICKER,
    _PUMPING,
)
_WITHOUT_REFERENCES = (
    Check("cast", -1, "less colour cast", "more colour cast", margin=3),
    Check("contrast", 1, "more contrast", "less contrast", margin=1, relative_margin=0.1),
    Check("clipped", -1, None, "clips shadows or highlights", margin=5),
    _SHARPNESS,
    _FLICKER,
    _PUMPING,
)
_COUNTS = (
    *(
        Check(f"matches_{gap}", 1, f"more matches {span}", f"fewer matches {span}", 5, 0.1)
        for gap in GAPS
        for span in ["between neighbouring frames" if gap == 1 else f"{gap} frames apart"]
    ),
    Check(
        "matches_usual",
        1,
        "more matches at ORB's usual threshold",
        "fewer matches at ORB's usual threshold",
        5,
        0.1,
    ),
    Check("followed", 1, "more corners followed", "fewer corners followed", 5, 0.1),
)
_TRACKING = (
    *_COUNTS,
    Check("markers", 1, "more markers read", "fewer markers read", 0.05, 0.1),
    Check("poor", -1, "fewer frames too poor to track", "more frames too poor to track", margin=5),
    # Blur can add matches on noisy frames, while it makes each one less precise. Sharpness over the
    # ceiling is mostly noise, which a tracker is better without.
    _SHARPNESS._replace(ceiling=2),
)


@dataclass
class Effects:
    gains: list[str] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)


@dataclass
class Verdict:
    winner: str | None
    """A method's name, "raw" if none helps, or None if the input cannot tell."""
    headline: str
    detail: str
    effects: dict[str, Effects] = field(default_factory=dict)
    command: str | None = None
    """Launches the winner, unless that is the raw image."""


def judge_viewing(scored: ScoredExcerpt) -> Verdict:
    viewable = [name for name, method in scored.methods.items() if method.for_viewing]
    if scored.excerpt.references:
        effects = _effects(scored, _WITH_REFERENCES, viewable)
        helpers = _helpers(effects, lambda method: _mean(scored, method, "psnr"))
        best, raw = (_mean(scored, method, "psnr") for method in ([*helpers, RAW.name][0], RAW.name))
        detail = f"It scores {best:.1f} dB against the references, where the raw image scores {raw:.1f} dB."
    else:
        effects = _effects(scored, _WITHOUT_REFERENCES, viewable)
        tie_break = next(score for score in ("drift", "flicker", "cast") if _has(scored, score))

        def merit(name: str) -> tuple[float, ...]:
            return (
                len(effects[name].gains),
                -scored.methods[name].chain_length,
                -_mean(scored, name, tie_break),
            )

        helpers = _helpers(effects, merit)
        others = f"{_listed(helpers[1:])} also improve{'s' * (len(helpers) == 2)} the view. " * (
            len(helpers) > 1
        )
        detail = others + "Without references, no figure can say whether colours are true: check the sliders."
    if not helpers:
        detail = "No method clearly improves the view without a drawback."
    return _verdict(scored, helpers, detail + _caveat(scored, "cast"), effects)


def judge_tracking(scored: ScoredExcerpt) -> Verdict:
    if not _has(scored, "matches_1"):
        reason = why_unavailable(scored, "matches_median")
        return Verdict(None, "Unavailable.", f"Tracking needs consecutive frames, and {reason}.")

    def merit(name: str) -> float:
        counts = [_mean(scored, name, check.score) for check in _COUNTS if _has(scored, check.score)]
        typical = geometric_mean(count + _FEW_MATCHES for count in counts)
        return typical / _WORTH_ANOTHER_MODEL ** scored.methods[name].chain_length

    effects = _effects(scored, _TRACKING, scored.methods)
    helpers = _helpers(effects, merit)
    if helpers:
        detail = "It gives a tracker clearly more to work with."
    else:
        detail = "No method clearly helps a tracker without a drawback."
    if (poor := _mean(scored, [*helpers, RAW.name][0], "poor")) >= _OFTEN_POOR:
        detail += f" Even so, {poor:.0f}% of frames are too poor to track."
    return _verdict(scored, helpers, detail + _caveat(scored, "matches_1"), effects)


def _verdict(scored: ScoredExcerpt, helpers: list[str], detail: str, effects: dict[str, Effects]) -> Verdict:
    if not helpers:
        return Verdict(RAW.name, _KEEP_RAW, detail, effects)
    arguments = scored.excerpt.node_arguments | scored.methods[helpers[0]].node_arguments
    command = shlex.join([*_LAUNCH, *(f"{name}:={value}" for name, value in arguments.items())])
    return Verdict(helpers[0], f"Use {helpers[0]}.", detail, effects, command)


def _effects(scored: ScoredExcerpt, checks: Sequence[Check], methods: Iterable[str]) -> dict[str, Effects]:
    effects = {method: Effects() for method in methods if method != RAW.name}
    for check in checks:
        raw = np.minimum(scored.column(RAW.name, check.score), check.ceiling)
        for method, found in effects.items():
            gains = check.better * (np.minimum(scored.column(method, check.score), check.ceiling) - raw)
            gain = estimate(gains, block=scored.block_for(check.score), quantile=check.quantile)
            if gain is None or abs(gain.value) < max(check.margin, check.relative_margin * np.nanmean(raw)):
                continue
            if gain.low is not None and gain.high is not None and gain.low <= 0 <= gain.high:
                continue
            if gain.value < 0:
                found.losses.append(check.loss)
            elif check.gain:
                found.gains.append(check.gain)
    return effects


def _helpers(effects: dict[str, Effects], merit: Callable[[str], float | tuple[float, ...]]) -> list[str]:
    """The methods that help, best first."""
    helpers = [method for method, found in effects.items() if found.gains and not found.losses]
    return sorted(helpers, key=merit, reverse=True)


def _has(scored: ScoredExcerpt, score: str) -> bool:
    return not np.isnan(scored.column(RAW.name, score)).all()


def _mean(scored: ScoredExcerpt, method: str, score: str) -> float:
    return float(np.nanmean(scored.column(method, score)))


def _caveat(scored: ScoredExcerpt, score: str) -> str:
    raw = scored.estimate(RAW.name, score)
    return " There are too few frames to be sure." if raw and raw.low is None else ""


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
