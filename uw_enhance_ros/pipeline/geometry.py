"""Sizes and positions that the CPU path, the torch path and training must agree on."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.correction import PATCH, PATCHES

#: Shrinking averages a particle with its surroundings, so it may be this much brighter than it seemed.
PEAK_ALLOWANCE = 2
#: A network that sees the past makes no pixel of a still brighter than all in a square of this side.
CEILING_WINDOW = 5
#: In a stream, nothing wider than this is taken away, so a dark swimmer leaves no ghost on a pale floor.
WIDEST_PARTICLE = 27
#: This bounds a sliver of a frame, which padding would otherwise multiply.
LONGEST_WORKING_SIDE = 4096


@lru_cache(maxsize=16)
def patch_lines(length: int) -> NDArray[np.int64]:
    """The rows, or columns, of the sharpness patches. Odd steps avoid lining up with a codec's blocks."""
    starts = (np.arange(PATCHES) + 0.5) * max(length - PATCH - PATCHES, 0) / PATCHES + np.arange(PATCHES)
    return (starts.astype(np.int64)[:, None] + np.arange(PATCH)).ravel().clip(max=length - 1)


def working_size(height: int, width: int, working_pixels: int | None) -> tuple[int, int]:
    """The height and width at which a frame is restored."""
    if working_pixels is None:
        return height, width
    factor = max(math.sqrt(height * width / working_pixels), max(height, width) / LONGEST_WORKING_SIDE, 1)
    if factor > 1.5:
        factor = math.ceil(factor)  # Whole factors shrink fastest.
    return max(round(height / factor), 1), max(round(width / factor), 1)


def area_taps(length: int, shrunk: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """OpenCV's INTER_AREA: the lines that each new one covers, and their weights, as taps x shrunk."""
    factor = length / shrunk
    starts = np.arange(shrunk) * factor
    lines = np.floor(starts) + np.arange(math.ceil(factor) + (length % shrunk > 0))[:, None]
    covered = np.minimum(lines + 1, starts + factor) - np.maximum(lines, starts)
    return lines.astype(np.int64).clip(max=length - 1), (covered.clip(min=0) / factor).astype(np.float32)
