"""The whole of `uw-enhance evaluate`: every method on every camera."""

from collections.abc import Sequence

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.evaluation.methods import Method
from uw_enhance_ros.evaluation.progress import Progress, unseen
from uw_enhance_ros.evaluation.sampling import Excerpt
from uw_enhance_ros.evaluation.scoring import score_excerpt
from uw_enhance_ros.evaluation.section import Section, sum_up
from uw_enhance_ros.media import Findings


def compare(
    excerpts: Sequence[Excerpt], methods: Sequence[Method], *, progress: Progress = unseen
) -> tuple[list[Section], Findings]:
    """A section for each camera that has a readable frame, and what the user should know about the input.

    `methods` starts with the raw image. A later method replaces an earlier one of the same name.
    """
    sections, methods = [], list({method.name: method for method in methods}.values())
    for excerpt in excerpts:
        scored = score_excerpt(excerpt, methods, progress=progress)
        if scored.frames:
            sections.append(sum_up(scored))
        else:
            excerpt.camera.findings.problem(f"{excerpt.camera.name} has no frame that could be scored")

    found = [camera.findings for each in excerpts for camera in (each.camera, each.references) if camera]
    notes = list(dict.fromkeys(note for each in found for note in each.notes))
    problems = list(dict.fromkeys(problem for each in found for problem in each.problems))
    if not sections:
        raise EnhanceError(f"nothing could be scored: {problems[0]}")
    return sections, Findings(notes, problems)
