"""What a correcting stage sees of a frame. It costs the same at any frame size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.correction import SURVEY, THUMBNAIL
from uw_enhance_ros.frames import Floats, Pixels
from uw_enhance_ros.pipeline.geometry import patch_lines


@dataclass(frozen=True)
class Survey:
    """Values are in 0..1."""

    #: SURVEY x SURVEY x 3, resized without antialiasing, so that it keeps fine contrast.
    shrunk: Floats
    #: Full-size squares of the green channel, side by side.
    patches: Floats

    @cached_property
    def thumbnail(self) -> Floats:
        """3 x THUMBNAIL x THUMBNAIL."""
        small = cv2.resize(self.shrunk, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(small.transpose(2, 0, 1), np.float32)


@lru_cache(maxsize=16)
def _patch_greens(height: int, width: int) -> NDArray[np.int64]:
    return 3 * (patch_lines(height)[:, None] * width + patch_lines(width)) + 1


def take_survey(rgb: Pixels) -> Survey:
    scale = np.float32(1 / np.iinfo(rgb.dtype).max)
    shrunk = cv2.resize(rgb, (SURVEY, SURVEY), interpolation=cv2.INTER_LINEAR)
    patches = rgb.take(_patch_greens(*rgb.shape[:2]))
    survey = Survey(shrunk.astype(np.float32), patches.astype(np.float32))
    for part in survey.shrunk, survey.patches:
        part *= scale
    return survey


def together(surveys: Sequence[Survey]) -> Survey:
    """One survey for the eyes that share a correction."""
    first, *others = surveys
    return Survey((first.shrunk + others[0].shrunk) / 2, first.patches) if others else first
