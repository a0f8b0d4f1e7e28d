"""`clahe`: OpenCV's CLAHE on lightness, as visual odometry stacks use it. It always runs on the CPU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, cast

import cv2
import numpy as np

from uw_enhance_ros.frames import Frame, Pixels, to_bytes
from uw_enhance_ros.pipeline.backend import Backend, Image
from uw_enhance_ros.pipeline.stages import Eye, Moment, Stage, Step

CLIP_LIMIT, TILES = 2.0, (8, 8)
_DEEP_LEVEL = 257  # one 8-bit level in 16 bits


def clahe(rgb: Frame) -> Frame:
    """Also the project's unit of speed."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    lightness = cv2.createCLAHE(CLIP_LIMIT, TILES).apply(cv2.extractChannel(lab, 0))
    return cast(Frame, cv2.cvtColor(cv2.insertChannel(lightness, lab, 0), cv2.COLOR_Lab2RGB))


@dataclass(frozen=True)
class _Clahe(Generic[Image]):
    backend: Backend[Image]

    def start(self) -> Step[Image]:
        return self

    def __call__(self, eyes: Sequence[Eye[Image]], moment: Moment) -> list[Image]:
        images = [self.backend.upload(self._equalised(eye)) for eye in eyes]
        if moment.push == 1:
            return images
        pairs = zip(eyes, images, strict=True)
        return [self.backend.blend(eye.image, image, moment.push) for eye, image in pairs]

    def _equalised(self, eye: Eye[Image]) -> Pixels:
        rgb = self.backend.download(eye.image, eye.dtype)
        levels = to_bytes(rgb)
        if (masked := eye.scene.masked) and masked.hidden.any():
            # What is masked must not count in the tiles' histograms, so nearby scene stands in for it.
            patched = cv2.convertScaleAbs(eye.scene.patched(self.backend.survey(eye.image)).shrunk, alpha=255)
            levels = cast(
                Frame, cv2.copyTo(cv2.resize(patched, rgb.shape[1::-1]), masked.hidden, levels.copy())
            )
        if rgb.dtype == np.uint8:
            return clahe(levels)
        # OpenCV has no 16-bit Lab. A deep frame gets its 8-bit copy's change, and keeps its low bits.
        change = cv2.subtract(clahe(levels), levels, dtype=cv2.CV_16S)
        return cast(Pixels, cv2.addWeighted(rgb, 1, change, _DEEP_LEVEL, 0, dtype=cv2.CV_16U))


def open_stages(model: str, backend: Backend[Image]) -> list[Stage[Image]]:
    return [_Clahe(backend)]
