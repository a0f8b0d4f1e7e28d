"""Finding what is fixed to the camera: burnt-in text, a port's rim, parts of the vehicle."""

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.frames import Frame

#: With fewer views than this, parts of a moving scene agree by chance.
FEWEST_VIEWS = 8

_LONGEST_SIDE = 640
_HALF_AN_EDGE = 12.0  # Sobel's answer to a step of 3 levels
#: An edge is fixed if it keeps its place and its direction in this share of the views.
_LASTING = 0.6
_CHANCE = 2.2  # over the root of the number of views: a share that edges seldom reach by chance
_CLUSTER_SIDE, _FEWEST_IN_A_CLUSTER = 5, 5  # pixels; a lone one is chance as well
#: Width and height in pixels. The first joins a line's words, and so takes in the digits that change. The
#: second keeps out corners that see the edge from nearby.
_GAP, _MARGIN = (49, 5), (33, 23)
_SHAPE_SIGMAS = (2, 5)  # between sensor noise and the lamps' fall-off
_FAINTEST_SHAPE = 0.1  # levels
#: The camera stands still if the other shapes last this well too, or if this share of all shapes is fixed.
_STILL_SHAPES, _STILL_SHARE = 0.48, 0.6


class FixedFinder:
    """Takes views from across a recording, in memory that does not grow. The first view sets the size."""

    def __init__(self) -> None:
        self.views = 0
        self._size = (0, 0)
        self._sums = np.zeros((4, 1, 1), np.float32)

    def add(self, rgb: Frame) -> None:
        if not self.views:
            scale = min(1, _LONGEST_SIDE / max(rgb.shape[:2]))
            self._size = max(round(rgb.shape[1] * scale), 1), max(round(rgb.shape[0] * scale), 1)
        grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), self._size, interpolation=cv2.INTER_AREA)
        across, down = (cv2.Sobel(grey, cv2.CV_32F, *axis) for axis in ((1, 0), (0, 1)))
        length = cv2.magnitude(across, down) + _HALF_AN_EDGE
        fine, coarse = (cv2.GaussianBlur(grey.astype(np.float32), (0, 0), sigma) for sigma in _SHAPE_SIGMAS)
        shapes = fine - coarse
        self._sums = self._sums + np.stack([across / length, down / length, shapes, np.abs(shapes)])
        self.views += 1

    def fixed(self) -> NDArray[np.bool_] | None:
        """True on and around what is fixed, at 640 pixels across at most.

        None if the views are too few or the camera hardly moves, for then the scene looks fixed as well.
        """
        if self.views < FEWEST_VIEWS:
            return None
        across, down, shapes, shape_sizes = self._sums / self.views
        edges = (np.hypot(across, down) > max(_LASTING, _CHANCE / self.views**0.5)).astype(np.uint8)
        edges &= cv2.boxFilter(edges, -1, (_CLUSTER_SIDE,) * 2, normalize=False) >= _FEWEST_IN_A_CLUSTER
        lines = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones(_GAP[::-1], np.uint8))
        fixed = cv2.dilate(lines, np.ones(_MARGIN[::-1], np.uint8)) > 0
        shaped = shape_sizes > _FAINTEST_SHAPE
        lasting = (np.abs(shapes) / (shape_sizes + _FAINTEST_SHAPE))[shaped & ~fixed]
        if lasting.size <= (1 - _STILL_SHARE) * shaped.sum() or np.median(lasting) > _STILL_SHAPES:
            return None
        return fixed
