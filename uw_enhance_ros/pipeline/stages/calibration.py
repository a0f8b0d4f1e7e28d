"""A calibration: one stored correction for every frame. `uw-enhance calibrate` fits it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Generic

import cv2
import numpy as np

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.backend import Backend, Image
from uw_enhance_ros.pipeline.scene import Scene
from uw_enhance_ros.pipeline.stages import Eye, Moment, Stage, Step
from uw_enhance_ros.pipeline.stages.neutral import NEUTRAL
from uw_enhance_ros.pipeline.weights import Card, read_arrays, save_arrays

ARCHITECTURE = "calibration"
#: Of a map. A lamp's fall-off needs far fewer cells.
LONGEST_SIDE = 1024


def save_calibration(correction: Correction[Floats], card: Card, path: Path) -> None:
    save_arrays(
        {name: np.ascontiguousarray(part, np.float32) for name, part in asdict(correction).items()},
        card,
        path,
    )


def _load(path: Path) -> Correction[Floats]:
    stored = read_arrays(path)
    if stored.keys() == {part.name for part in fields(Correction)}:
        found = Correction(**{name: part.astype(np.float32) for name, part in stored.items()})
        *shapes, (planes, *sides) = (np.atleast_1d(part).shape for part in found)
        maps_fit = (
            planes == len(NEUTRAL.maps)
            and len(sides) == 2
            and all(0 < side <= LONGEST_SIDE for side in sides)
        )
        if maps_fit and shapes == [part.shape for part in NEUTRAL][:-1]:
            return found
    raise EnhanceError(f"{path} does not hold the calibration that its card describes")


def _within(correction: Correction[Floats], scene: Scene) -> Correction[Floats]:
    """The maps belong to the whole frame, and a stage gets only what lies inside its bars or its mask."""
    if scene.size == scene.whole:
        return correction
    cells = np.array(correction.maps.shape[1:])
    scale = np.divide(scene.size, scene.whole)
    shift = cells * [side.start for side in scene.box] / scene.whole + (scale - 1) / 2
    onto_whole = np.array([[scale[1], 0, shift[1]], [0, scale[0], shift[0]]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    maps = [
        cv2.warpAffine(plane, onto_whole, plane.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for plane in correction.maps
    ]
    return replace(correction, maps=np.array(maps, np.float32))


@dataclass(frozen=True)
class _Calibrated(Generic[Image]):
    backend: Backend[Image]
    correction: Correction[Floats]

    def start(self) -> Step[Image]:
        return self

    def __call__(self, eyes: Sequence[Eye[Image]], moment: Moment) -> list[Image]:
        images = [self.backend.apply(_within(self.correction, eye.scene), eye.image) for eye in eyes]
        if moment.push == 1:
            return images
        pairs = zip(eyes, images, strict=True)
        return [self.backend.blend(eye.image, image, moment.push) for eye, image in pairs]


def open_stages(model: str, backend: Backend[Image]) -> list[Stage[Image]]:
    return [_Calibrated(backend, _load(Path(model)))]
