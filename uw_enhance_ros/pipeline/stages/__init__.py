"""A model is a list of stages, and one loop runs them for stills, streams, stereo pairs and export."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol

from numpy.typing import DTypeLike

from uw_enhance_ros.pipeline.backend import Image
from uw_enhance_ros.pipeline.scene import Scene


@dataclass(frozen=True)
class Eye(Generic[Image]):
    """One camera's frame on its way through a model, cut to its scene's box."""

    image: Image
    #: The image as it entered this model, before the model's earlier stages.
    entered: Image
    scene: Scene
    #: The frame's own, for `Backend.download`.
    dtype: DTypeLike


@dataclass(frozen=True, kw_only=True)
class Moment:
    """How a frame follows the one before it. The defaults are a still's."""

    still: bool = True
    #: Seconds since that frame. Infinite at a start, a jump in time or a change of size.
    elapsed: float = math.inf
    smoothing: float = 0.0
    hold: bool = False
    #: How far a correction is pushed, from 1 up. Strengths under 1 are blended after the last stage.
    push: float = 1.0
    eyes_agree: bool = True


class Step(Protocol[Image]):
    """A stage in one stream, with whatever it remembers of that stream."""

    def __call__(self, eyes: Sequence[Eye[Image]], moment: Moment, /) -> list[Image]:
        """A new image for each eye."""


class Stage(Protocol[Image]):
    """What all streams share, such as weights. Several threads may use it at once."""

    def start(self) -> Step[Image]:
        """A step with no past. A still gets one of its own."""


def run_chain(
    models: Sequence[Sequence[Step[Image]]], eyes: Sequence[Eye[Image]], moment: Moment
) -> list[Image]:
    for steps in models:
        eyes = [Eye(eye.image, eye.image, eye.scene, eye.dtype) for eye in eyes]
        for step in steps:
            images = zip(step(eyes, moment), eyes, strict=True)
            eyes = [Eye(image, eye.entered, eye.scene, eye.dtype) for image, eye in images]
    return [eye.image for eye in eyes]
