"""Keeping what the user has masked out of the scores."""

import cv2
import numpy as np

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.pipeline.mask import Mask


class Shown:
    """The pixels that are scene, in frames of one size. Raises EnhanceError if the mask has another shape."""

    def __init__(self, mask: Mask | None, frame: Frame) -> None:
        self._scene = None if mask is None else np.invert(mask.hidden(*frame.shape[:2]))

    def at(self, height: int, width: int) -> Frame | None:
        """At another size, 255 where a pixel is all scene. None without a mask."""
        if self._scene is None:
            return None
        scene = cv2.resize(self._scene, (width, height), interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.compare(scene, np.full_like(scene, scene.max()), cv2.CMP_EQ), np.uint8)

    def blanked(self, rgb: Frame) -> Frame:
        """The frame with the scene's mean colour over the rest, for scores that take whole pictures."""
        if self._scene is None:
            return rgb
        blank = np.full_like(rgb, np.rint(cv2.mean(rgb, self._scene)[:3]))
        return np.asarray(cv2.copyTo(rgb, self._scene, blank), np.uint8)
