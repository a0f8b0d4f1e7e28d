"""What a stage may ask of a device. cpu/ and torch/ each provide it."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from numpy.typing import DTypeLike

from uw_enhance_ros.correction import Correction, Traits
from uw_enhance_ros.frames import Floats, Frame, Pixels
from uw_enhance_ros.pipeline.survey import Survey

#: A frame in a backend's own form, on its device.
Image = TypeVar("Image")
Corrector = Callable[[Survey], Correction[Floats]]
#: Takes the present frame at its working size, and gives the earlier ones. None leaves the frame as it is.
Recall = Callable[[Frame], list[Frame] | None]


class LoadedNetwork(Protocol, Generic[Image]):
    """A network on a device. `traits` says which of the two calls it has."""

    traits: Traits

    def predict(self, survey: Survey) -> Correction[Floats]: ...

    def restore(self, image: Image, recall: Recall | None = None) -> Image:
        """Without `recall`, the image is cleaned as a still."""


class Backend(Protocol[Image]):
    """No call changes its arguments, and several threads may call at once."""

    def load(self, weights: Path) -> LoadedNetwork[Image]: ...

    def upload(self, rgb: Pixels) -> Image: ...

    def download(self, image: Image, dtype: DTypeLike) -> Pixels:
        """`dtype` is that of the frame that was uploaded."""

    def survey(self, image: Image) -> Survey: ...

    def apply(self, correction: Correction[Floats], image: Image) -> Image: ...

    def blend(self, before: Image, after: Image, share: float) -> Image:
        """`before` at a share of 0, `after` at 1, and beyond it above 1."""
