"""How much an enhancer changed a frame."""

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError


def effect(raw: np.ndarray, enhanced: np.ndarray) -> float:
    """The mean absolute change from `raw` to `enhanced`, over all pixels and channels, in 8-bit levels.

    Both are uint8, or uint16 over the full range. Raises EnhanceError if their shapes or types differ.
    """
    if (raw.shape, raw.dtype) != (enhanced.shape, enhanced.dtype):
        raise EnhanceError(
            f"the raw frame is {raw.dtype} {raw.shape}, the enhanced one {enhanced.dtype} {enhanced.shape}"
        )
    return cv2.norm(raw, enhanced, cv2.NORM_L1) / raw.size * 255 / np.iinfo(raw.dtype).max
