"""Flicker and drift: changes of brightness and colour over time that an enhancer adds, in 8-bit levels."""

from collections.abc import Callable

import cv2
import numpy as np

from uw_enhance_ros.frames import Frame, check_rgb

_BLINK_SIZE = (320, 240)
_BLINK_RATE = 30
_FRAMES_PER_FLASH = 3  # on for three frames and off for three: 5 Hz
_SETTLING_FRAMES = 12
_SCORED_FRAMES = 48
_SENSOR_NOISE = 2.0

_THUMBNAIL_SIZE = (160, 120)
_GRID = (8, 6)
_DRIFT_SIZE = (24, 18)
#: Of two equal colours, the nearer is the better likeness: a cell of distance counts as this many levels.
_LEVELS_A_CELL = 0.5


def blink_flicker(stream: Callable[[Frame, float], Frame], scene: Frame | None = None) -> float:
    """How much a light that blinks in one corner of a still scene disturbs the far half of the output.

    `stream(rgb, stamp)` should be fresh. Without a `scene`, a fixed murky texture is used.
    """
    random = np.random.default_rng(0)
    still = _murky_texture() if scene is None else _shrink(scene, _BLINK_SIZE)
    far_halves = []
    for index in range(_SETTLING_FRAMES + _SCORED_FRAMES):
        frame = np.clip(np.rint(random.normal(still, _SENSOR_NOISE)), 0, 255).astype(np.uint8)
        if index // _FRAMES_PER_FLASH % 2:
            frame[8:40, 8:40] = 255
        far_halves.append(_block_means(stream(frame, index / _BLINK_RATE))[:, _GRID[0] // 2 :])
    return float(np.abs(np.diff(far_halves[_SETTLING_FRAMES:], axis=0)).mean())


def flicker_thumbnail(rgb: Frame) -> Frame:
    """All that `added_flicker` needs of a frame. Passing these in saves resizing a frame twice."""
    return _shrink(rgb, _THUMBNAIL_SIZE)


def added_flicker(raw: tuple[Frame, Frame], enhanced: tuple[Frame, Frame]) -> float:
    """The change between two consecutive enhanced frames beyond what the raw frames' change explains.

    Raw frames score 0, as does any fixed gain or colour matrix, and an enhancer that evens out a change.
    """
    raw_before, raw_after, before, after = (flicker_thumbnail(frame) for frame in (*raw, *enhanced))
    origins = _origins(raw_before, raw_after)
    explained = _change(raw_before, raw_after, origins) @ _colour_gain(raw_after, after)
    return float(np.maximum(np.abs(_change(before, after, origins)) - np.abs(explained), 0).mean())


def added_drift(raw: tuple[Frame, Frame], enhanced: tuple[Frame, Frame]) -> float:
    """How far an enhancer moved the worst channel's mean between two frames about a second apart.

    Only a change in how the same raw colours are rendered counts, so any fixed correction scores about 0.
    So does an enhancer that evens out a change.
    """
    small = [_shrink(frame, _DRIFT_SIZE) for frame in (*raw, *enhanced)]
    raw_before, raw_after, before, after = (frame.reshape(-1, 3).astype(np.float32) for frame in small)
    places = np.indices(_DRIFT_SIZE[::-1], np.float32).reshape(2, -1).T * np.float32(_LEVELS_A_CELL)
    likenesses = cv2.BFMatcher().match(np.hstack([raw_after, places]), np.hstack([raw_before, places]))
    alike = [likeness.trainIdx for likeness in likenesses]
    remapped = after - before[alike] - (raw_after - raw_before[alike]) @ _colour_gain(small[0], small[2])
    return float(np.minimum(np.abs(remapped.mean(axis=0)), np.abs((after - before).mean(axis=0))).max())


def _origins(before: Frame, after: Frame) -> np.ndarray:
    """Where each pixel of `after` was in `before`."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    later, earlier = (cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (after, before))
    pixels = np.indices(later.shape, dtype=np.float32)[::-1].transpose(1, 2, 0)
    return flow.calc(later, earlier, None) + pixels  # type: ignore[call-overload]


def _change(before: Frame, after: Frame, origins: np.ndarray) -> np.ndarray:
    """Block means of each scene point's change. Points that have just come into view count as unchanged."""
    outside = (np.nan,) * 3
    followed = cv2.remap(
        before.astype(np.float32), origins[..., 0], origins[..., 1], cv2.INTER_LINEAR, borderValue=outside
    )
    return _block_means(np.nan_to_num(after - followed))


def _colour_gain(raw: Frame, enhanced: Frame) -> np.ndarray:
    """The 3x3 matrix that best turns variations in `raw` into variations in `enhanced`."""
    covariance = np.cov(np.dstack([raw, enhanced]).reshape(-1, 6), rowvar=False)
    # Where the frame shows no variation (flat or grey frames), the gain falls back to 1.
    prior = 0.05 * np.eye(3)
    return np.linalg.solve(covariance[:3, :3] + prior, covariance[:3, 3:] + prior)


def _block_means(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image.astype(np.float32), _GRID, interpolation=cv2.INTER_AREA)


def _shrink(rgb: Frame, size: tuple[int, int]) -> Frame:
    check_rgb(rgb)
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))


def _murky_texture() -> np.ndarray:
    random = np.random.default_rng(1)
    relief = sum(
        cv2.resize(random.normal(0, 1, (3 * cells, 4 * cells)), _BLINK_SIZE, interpolation=cv2.INTER_CUBIC)
        / cells**0.5
        for cells in (1, 3, 9, 27)
    )
    return np.multiply.outer(1 + 0.18 * relief, (40, 115, 125))
