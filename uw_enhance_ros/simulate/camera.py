"""What a camera and its codec do to a picture."""

from functools import cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


@cache
def _unit_noise() -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((512, 512, 3), np.float32)


def add_noise(rgb: Bytes, sigma: float, rng: np.random.Generator) -> Bytes:
    """Gaussian noise, cut from one stored field because drawing it afresh would dominate training."""
    height, width = rgb.shape[:2]
    field = _unit_noise()
    if max(height, width) > 384:
        field = np.tile(field, (height // 512 + 2, width // 512 + 2, 1))
    top, left = rng.integers(128, size=2)
    noise = field[top : top + height, left : left + width]
    return cast(Bytes, cv2.addWeighted(rgb, 1, noise, sigma, 0, dtype=cv2.CV_8U))


def defocus(rgb: Bytes, sigma: float) -> Bytes:
    return cast(Bytes, cv2.GaussianBlur(rgb, (0, 0), sigma))


def oversharpen(rgb: Bytes, amount: float, sigma: float) -> Bytes:
    """A video camera's edge enhancement, which rings bright specks with dark."""
    return cast(Bytes, cv2.addWeighted(rgb, 1 + amount, defocus(rgb, sigma), -amount, 0))


def compress(rgb: Bytes, quality: int) -> Bytes:
    """JPEG's blocks and coarse colour, which H.264 shares."""
    _, data = cv2.imencode(".jpg", rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])
    decoded = cast(Bytes, cv2.imdecode(data, cv2.IMREAD_COLOR))
    return np.ascontiguousarray(decoded[..., ::-1])


def to_grey(rgb: Bytes) -> Bytes:
    return cast(Bytes, cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))
