"""A correction worked out on the cells of its own maps, which is cheap enough to reason about each frame."""

import cv2
import numpy as np

from uw_enhance_ros.correction import CURVE_POINTS, Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.jit import kernel


def shrink_planes(planes: Floats, height: int, width: int) -> Floats:
    stacked = planes.reshape(-1, planes.shape[2])
    # Stacked planes shrink in one call without mixing, but would mix if they grew.
    if planes.shape[1] % height == 0:
        shrunk = cv2.resize(stacked, (width, 3 * height), interpolation=cv2.INTER_AREA)
        return np.asarray(shrunk, np.float32).reshape(3, height, width)
    return np.array([cv2.resize(plane, (width, height)) for plane in planes], np.float32)


def cells_for(correction: Correction[Floats], thumbnail: Floats) -> Floats:
    """The picture at the size of the correction's maps, 3xhxw."""
    return shrink_planes(thumbnail, *correction.maps.shape[1:])


@kernel
def toned(curves: Floats, matrix: Floats, cells: Floats) -> Floats:
    """The cells as the maps meet them."""
    result = np.zeros(cells.shape, np.float32)
    for channel, row, column in np.ndindex(cells.shape):
        position = min(max(float(cells[channel, row, column]), 0.0), 1.0) * (CURVE_POINTS - 1)
        point = min(int(position), CURVE_POINTS - 2)
        low, high = curves[channel, point], curves[channel, point + 1]
        for mixed in range(3):
            result[mixed, row, column] += matrix[mixed, channel] * (low + (high - low) * (position - point))
    return result


def corrected(correction: Correction[Floats], cells: Floats) -> Floats:
    return correction.maps[:3] * toned(correction.curves, correction.matrix, cells) + correction.maps[3:]
