"""Everything that the report says about one camera."""

from dataclasses import dataclass

from uw_enhance_ros.evaluation.figures import take_figures, why_unavailable
from uw_enhance_ros.evaluation.intervals import Estimate
from uw_enhance_ros.evaluation.methods import RAW
from uw_enhance_ros.evaluation.scoring import ScoredExcerpt
from uw_enhance_ros.evaluation.verdict import Verdict, judge_tracking, judge_viewing


@dataclass
class Section:
    name: str
    coverage: str
    scored: ScoredExcerpt
    figures: dict[str, dict[str, Estimate | None]]
    """By method, then by figure."""
    unavailable: dict[str, str]
    """The reason, for each figure that this input cannot give."""
    verdicts: dict[str, Verdict]
    tracking_notes: list[str]


def sum_up(scored: ScoredExcerpt) -> Section:
    figures = {method: take_figures(scored, method) for method in scored.methods}
    unavailable = {key: why_unavailable(scored, key) for key, found in figures[RAW.name].items() if not found}
    verdicts = {"viewing": judge_viewing(scored), "tracking": judge_tracking(scored)}
    return Section(
        scored.excerpt.camera.name,
        _coverage(scored),
        scored,
        figures,
        unavailable,
        verdicts,
        _tracking_notes(scored),
    )


def _coverage(scored: ScoredExcerpt) -> str:
    excerpt, count, runs = scored.excerpt, len(scored.frames), scored.frames[-1].run + 1
    share = f"All {count}" if count == excerpt.total else f"{count} of {excerpt.total}"
    if excerpt.total == 1:
        text = "One frame"
    elif excerpt.sequence:
        text = f"{share} frames of a sequence" + (f", in {runs} runs of consecutive frames" * (runs > 1))
    else:
        text = f"{share} pictures, taken as unrelated stills"
    return text + (", with references." if excerpt.references else ".")


def _tracking_notes(scored: ScoredExcerpt) -> list[str]:
    fixed, families, notes = scored.overview.fixed, scored.overview.marker_families, []
    if fixed is not None and fixed.any():
        share = max(fixed.mean(), 0.01)
        notes.append(f"{share:.0%} of the picture is fixed to the camera, and was left out of tracking.")
    elif fixed is None and scored.excerpt.sequence:
        notes.append(
            "There is too little movement to tell burnt-in text or parts of the vehicle from the scene. "
            "They count as matches, unless --mask covers them."
        )
    if families:
        notes.append(f"Markers seen: {', '.join(families)}.")
    return notes
