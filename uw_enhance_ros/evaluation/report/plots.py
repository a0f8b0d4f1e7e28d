"""Per-frame scores laid out for the report's SVG plots."""

import math
from typing import NamedTuple

import numpy as np

from uw_enhance_ros.evaluation.figures import FIGURES
from uw_enhance_ros.evaluation.scoring import ScoredExcerpt
from uw_enhance_ros.media.sampling import spread

WIDTH, HEIGHT = 440, 150

_TITLES = {
    **{key: FIGURES[key].label for key in ("psnr", "ssim", "uiqm", "uciqe", "cast", "flicker")},
    "drift": "Drift in a second",
    "matches_1": "Verified matches with the frame before",
    "markers": "Markers read",
    "ms": FIGURES["ms"].label,
}
_X_TICKS = 5


class Plot(NamedTuple):
    """Ticks are (position, label); `paths` holds SVG path data for each method."""

    title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    paths: dict[str, str]


def plots(scored: ScoredExcerpt) -> list[Plot]:
    return [plot for score, title in _TITLES.items() if (plot := _plot(scored, score, title))]


def _plot(scored: ScoredExcerpt, score: str, title: str) -> Plot | None:
    """Frames are spaced evenly, because short runs would vanish on the true time axis of a long recording."""
    frames = scored.frames_for(score)
    columns = {method: scored.column(method, score) for method in scored.methods}
    values = np.concatenate(list(columns.values()))
    if len(frames) < 2 or np.isnan(values).all():
        return None
    xs = np.linspace(0, WIDTH, len(frames))
    runs = [frame.run for frame in frames]
    timed = scored.excerpt.camera.rate is not None
    x_ticks = [
        (float(xs[at]), _clock(frames[at].stamp - frames[0].stamp) if timed else str(frames[at].number + 1))
        for at in spread(len(frames), _X_TICKS)
    ]
    ticks = _round_ticks(np.nanmin(values), np.nanmax(values))
    ends = ticks[[0, -1]], (HEIGHT, 0)
    y_ticks = [(float(np.interp(tick, *ends)), f"{tick:g}") for tick in ticks]
    paths = {method: _path(xs, np.interp(column, *ends), runs) for method, column in columns.items()}
    return Plot(title, x_ticks, y_ticks, paths)


def _round_ticks(low: float, high: float) -> np.ndarray:
    rough = max(high - low, 0.004) / 4
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return step * np.arange(first, max(math.ceil(high / step), first + 1) + 1)


def _path(xs: np.ndarray, ys: np.ndarray, runs: list[int]) -> str:
    """A line through each run. A run of one frame is a stroke of no length, which shows as a dot."""
    steps, last_run = [], None
    for x, y, run in zip(xs, ys, runs, strict=True):
        if not math.isnan(y):
            steps.append(f"L{x:.1f} {y:.1f}" if run == last_run else f"M{x:.1f} {y:.1f}h0")
            last_run = run
    return "".join(steps)


def _clock(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f}:{int(seconds % 60):02d}"
