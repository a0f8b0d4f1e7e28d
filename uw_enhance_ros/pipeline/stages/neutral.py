"""The correction that changes nothing, from which a formula replaces the parts that it uses."""

import numpy as np

from uw_enhance_ros.correction import CURVE_POINTS, Correction
from uw_enhance_ros.frames import Floats

NEUTRAL: Correction[Floats] = Correction(
    sharpen=np.zeros((3, 3), np.float32),
    curves=np.array([np.linspace(0, 1, CURVE_POINTS)] * 3, np.float32),
    matrix=np.eye(3, dtype=np.float32),
    maps=np.array([1, 1, 1, 0, 0, 0], np.float32).reshape(6, 1, 1),
)
