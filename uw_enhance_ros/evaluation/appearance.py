"""Plain properties of a picture that a viewer notices. The verdict for viewing is built from them."""

import math

import cv2
import numpy as np

from uw_enhance_ros.frames import Frame

#: Sharpness compares a picture with its blur of this sigma, which reaches over a square of this side.
_BLUR_SIGMA, _BLUR_SIDE = 2, 13


def appearance(small: Frame, scene: Frame | None = None) -> dict[str, float]:
    """`small` is the frame at scoring size. Only pixels that are not 0 in `scene` count."""
    lab = cv2.cvtColor(small, cv2.COLOR_RGB2Lab)
    (_, a, b), (contrast, _, _) = (moment.ravel() for moment in cv2.meanStdDev(lab, mask=scene))
    brightest = np.maximum.reduce(cv2.split(small))
    return {
        "cast": math.hypot(a - 128, b - 128),
        "contrast": float(contrast) * 100 / 255,
        "clipped": 100 * cv2.mean(((brightest <= 1) | (brightest >= 254)).astype(np.uint8), scene)[0],
    }


def sharpness(grey: Frame, scene: Frame | None = None) -> float:
    """Fine gradients over coarse ones, so that a change of contrast alone leaves it as it was."""
    levels = grey.astype(np.float32)
    inside = None if scene is None else cv2.erode(scene, np.ones((_BLUR_SIDE,) * 2, np.uint8))
    fine, coarse = (
        sum(cv2.norm(cv2.Sobel(plane, cv2.CV_32F, *axis), cv2.NORM_L1, inside) for axis in ((1, 0), (0, 1)))
        for plane in (levels, cv2.GaussianBlur(levels, (_BLUR_SIDE,) * 2, _BLUR_SIGMA))
    )
    return (fine + 1) / (coarse + 1)
