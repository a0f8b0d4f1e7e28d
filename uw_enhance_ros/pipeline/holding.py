"""A frozen correction."""

from dataclasses import replace

import cv2
import numpy as np

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.cells import cells_for, toned

#: The widths, as shares of the frame, at which an offset map may echo the picture.
SURROUNDS = (0.005, 0.02, 0.05)
#: Variation wider than this is taken to belong to the camera and its lamps.
FIXED_TO_CAMERA = 0.12
#: Contrast under about a quarter of a level says nothing about the echo.
NOISE = 1e-3


def _blurred(plane: Floats, share: float) -> Floats:
    sigma = share * len(plane)
    side = 2 * round(2.5 * sigma) + 1
    return np.asarray(
        cv2.GaussianBlur(plane, (side, side), sigma, borderType=cv2.BORDER_REPLICATE), np.float32
    )


class Held:
    """Local contrast subtracts a blurred copy of the picture, through the offset maps.

    Frozen as they are, those would stain every later frame with that copy. So the filter that makes them
    is fitted once and frozen instead. The same picture then always gives the same result.
    """

    def __init__(self, correction: Correction[Floats], thumbnail: Floats) -> None:
        self._correction = correction
        self._echoes = self._surrounds(thumbnail)
        self._weights = np.zeros((3, len(SURROUNDS), 1, 1), np.float32)
        for weights, echoes, offset in zip(self._weights, self._echoes, correction.maps[3:], strict=True):
            *causes, result = (
                (plane - _blurred(plane, FIXED_TO_CAMERA)).ravel() for plane in (*echoes, offset)
            )
            known = np.array(causes)
            damping = NOISE**2 * len(result) * np.eye(len(known))
            weights[:, 0, 0] = np.linalg.solve(known @ known.T + damping, known @ result)

    def over(self, thumbnail: Floats) -> Correction[Floats]:
        maps = self._correction.maps.copy()
        maps[3:] += (self._weights * (self._surrounds(thumbnail) - self._echoes)).sum(axis=1)
        return replace(self._correction, maps=maps)

    def _surrounds(self, thumbnail: Floats) -> Floats:
        frozen = self._correction
        planes = toned(frozen.curves, frozen.matrix, cells_for(frozen, thumbnail))
        return np.array([[_blurred(plane, share) for share in SURROUNDS] for plane in planes])
