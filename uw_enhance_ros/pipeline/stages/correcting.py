"""A stage that finds a Correction and applies it. Smoothing, hold, masks and stereo work alike for all."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Generic

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.backend import Backend, Corrector, Image
from uw_enhance_ros.pipeline.cells import cells_for, corrected
from uw_enhance_ros.pipeline.holding import Held
from uw_enhance_ros.pipeline.smoothing import Smoother
from uw_enhance_ros.pipeline.stages import Eye, Moment, Step
from uw_enhance_ros.pipeline.survey import Survey, together


@dataclass(frozen=True)
class Correcting(Generic[Image]):
    backend: Backend[Image]
    corrector: Corrector
    #: False for a correction that is fixed, or that must never lag behind the picture.
    smoothed: bool = field(default=True, kw_only=True)
    #: True for a correction that does not depend on the picture, so that there is nothing to hold.
    fixed: bool = field(default=False, kw_only=True)

    def start(self) -> Step[Image]:
        return _CorrectingStep(self)


@dataclass
class _Memory:
    """What a stream remembers of one correction."""

    smoother: Smoother = field(default_factory=Smoother)
    latest: tuple[Correction[Floats], Floats] | None = None  # with its thumbnail
    held: Held | None = None


class _CorrectingStep(Generic[Image]):
    def __init__(self, stage: Correcting[Image]) -> None:
        self._stage = stage
        self._memories = [_Memory()]

    def __call__(self, eyes: Sequence[Eye[Image]], moment: Moment) -> list[Image]:
        backend = self._stage.backend
        groups = [eyes] if moment.eyes_agree else [[eye] for eye in eyes]
        del self._memories[len(groups) :]
        if len(groups) > len(self._memories):  # Eyes that part both carry on from what they shared.
            self._memories.append(replace(self._memories[0], smoother=copy(self._memories[0].smoother)))

        results = []
        for group, memory in zip(groups, self._memories, strict=True):
            survey = together([eye.scene.patched(backend.survey(eye.entered)) for eye in group])
            correction = self._correction(survey, memory, moment)
            if moment.push == 1:
                results += [backend.apply(correction, eye.image) for eye in group]
            else:
                pushed = _ready_to_push(correction, survey.thumbnail, moment.push)
                results += [
                    backend.blend(e.image, backend.apply(pushed, e.image), moment.push) for e in group
                ]
        return results

    def _correction(self, survey: Survey, memory: _Memory, moment: Moment) -> Correction[Floats]:
        stage = self._stage
        if stage.fixed:
            return stage.corrector(survey)
        if moment.hold and memory.latest:
            memory.held = memory.held or Held(*memory.latest)
            return memory.held.over(survey.thumbnail)
        if not (stage.smoothed and moment.smoothing):
            correction, memory.smoother = stage.corrector(survey), Smoother()
        elif reused := memory.smoother.reused(survey.thumbnail, moment.elapsed):
            correction = reused
        else:
            fresh = stage.corrector(survey)
            correction = memory.smoother(fresh, survey.thumbnail, moment.elapsed, moment.smoothing)
        memory.latest, memory.held = (correction, survey.thumbnail), None
        return correction


def _ready_to_push(correction: Correction[Floats], thumbnail: Floats, push: float) -> Correction[Floats]:
    """Offset so that pushing it takes the cast out only once: twice would turn green water pink."""
    cells = cells_for(correction, thumbnail)
    shift = (corrected(correction, cells).clip(0, 1) - cells).mean(axis=(1, 2), keepdims=True)
    maps = correction.maps.copy()
    maps[3:] -= (1 - 1 / push) * (shift - shift.mean())
    return replace(correction, maps=maps)
