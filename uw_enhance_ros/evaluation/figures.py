"""The figures that sum up a camera: what each is called, how it is taken, and what it means."""

from typing import NamedTuple

from uw_enhance_ros.evaluation.intervals import Estimate, widen_percentage
from uw_enhance_ros.evaluation.scoring import ScoredExcerpt
from uw_enhance_ros.evaluation.tracking import FEWEST_TO_TRACK, FLOW_FRAMES, GAPS
from uw_enhance_ros.metrics.markers import CAN_READ_MARKERS
from uw_enhance_ros.metrics.matching import CORNER_BUDGET


class Figure(NamedTuple):
    label: str
    score: str
    """The per-frame score, and column of frames.csv, that it sums up."""
    digits: int
    meaning: str
    quantile: float | None = None
    """None takes the mean."""

    def format(self, value: float) -> str:
        return f"{value:.{self.digits}f}"


REFERENCE = {
    "psnr": Figure("PSNR, dB", "psnr", 2, "Closeness to the reference, on RGB. Higher is better."),
    "ssim": Figure("SSIM", "ssim", 3, "Likeness of structure to the reference. 1 is identical."),
    "rmse": Figure("RMSE", "rmse", 2, "Error in 8-bit levels. Lower is better."),
}
VIEWING = {
    "uiqm": Figure("UIQM", "uiqm", 2, "A published underwater score. It also rewards noise."),
    "uciqe": Figure("UCIQE", "uciqe", 3, "A published underwater score. It also rewards harsh colour."),
    "cast": Figure("Colour cast", "cast", 1, "How far the average colour is from grey. Lower is better."),
    "contrast": Figure("Contrast", "contrast", 1, "The spread of lightness, which runs from 0 to 100."),
    "sharpness": Figure("Sharpness", "sharpness", 2, "Fine detail over coarse. Near 1 is a blur."),
    "clipped": Figure("Clipped, %", "clipped", 1, "Pixels that are black or burnt out."),
    "flicker": Figure("Flicker", "flicker", 2, "Change added between frames, in 8-bit levels."),
    "drift": Figure("Drift, worst 5%", "drift", 1, "Colour change added in a second, in 8-bit levels.", 0.95),
}
TRACKING = {
    "matches_median": Figure("Matches, median", "matches_1", 0, "Verified, from one frame to the next.", 0.5),
    "matches_worst_5": Figure("Matches, worst 5%", "matches_1", 0, "One frame in 20 has no more.", 0.05),
    "poor": Figure("Too poor to track, %", "poor", 1, f"Frames with under {FEWEST_TO_TRACK} matches."),
    **{
        f"matches_gap_{gap}": Figure(f"Matches, {gap} frames apart", f"matches_{gap}", 0, "The median.", 0.5)
        for gap in GAPS[1:]
    },
    "matches_usual": Figure(
        "Matches, usual threshold", "matches_usual", 0, "The median, with ORB as it comes.", 0.5
    ),
    "followed": Figure(
        "Corners followed", "followed", 0, f"Of {CORNER_BUDGET}, by optical flow for {FLOW_FRAMES} frames."
    ),
    "markers": Figure("Markers a frame", "markers", 2, "AprilTags and ArUco markers that were read."),
}
SPEED = {"ms": Figure("Time a frame, ms", "ms", 1, "The median, on the machine that made this report.", 0.5)}

GROUPS = {"Against the references": REFERENCE, "Viewing": VIEWING, "Tracking": TRACKING, "Speed": SPEED}
FIGURES = REFERENCE | VIEWING | TRACKING | SPEED


def take_figures(scored: ScoredExcerpt, method: str) -> dict[str, Estimate | None]:
    figures = {key: scored.estimate(method, each.score, each.quantile) for key, each in FIGURES.items()}
    if poor := figures["poor"]:
        judged = sum("poor" in frame.scores[method] for frame in scored.frames)
        figures["poor"] = widen_percentage(poor, judged)
    return figures


def why_unavailable(scored: ScoredExcerpt, key: str) -> str:
    if key in REFERENCE:
        return "the frames are too small" if scored.excerpt.references else "there are no references"
    if key == "markers":
        return "no markers were seen" if CAN_READ_MARKERS else "this OpenCV has no marker detector"
    if scored.excerpt.total == 1:
        return "there is only one frame"
    if key == "drift" and scored.excerpt.sequence:
        return (
            "the recording is too short"
            if scored.excerpt.spans
            else "the frames have no times, or come too seldom"
        )
    return "there are too few consecutive frames" if scored.excerpt.sequence else "these are unrelated stills"
