"""Scores of a frame against a reference. A `mask` is HxW uint8, and 0 at the pixels to leave out."""

import math
from collections.abc import Iterable
from statistics import fmean

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame, check_rgb

PSNR_CAP = 60.0
SSIM_WINDOW = 11

_SSIM_SIGMA = 1.5
_MEAN_FLOOR = (0.01 * 255) ** 2
_VARIANCE_FLOOR = (0.03 * 255) ** 2


def rmse(image: Frame, reference: Frame, *, mask: Frame | None = None) -> float:
    """Root mean square error over R, G and B, in 8-bit levels."""
    _check_pair(image, reference)
    count = image.size if mask is None else 3 * max(int(np.count_nonzero(mask)), 1)
    return math.sqrt(cv2.norm(image, reference, cv2.NORM_L2SQR, mask) / count)


def psnr(image: Frame, reference: Frame, *, mask: Frame | None = None) -> float:
    """Peak signal-to-noise ratio over R, G and B, in dB. Equal frames give infinity."""
    error = rmse(image, reference, mask=mask)
    return 20 * math.log10(255 / error) if error else math.inf


def mean_psnr(scores: Iterable[float]) -> float:
    """The mean of per-image PSNRs, each capped so that one perfect image cannot carry the rest."""
    return fmean(min(score, PSNR_CAP) for score in scores)


def ssim(image: Frame, reference: Frame, *, mask: Frame | None = None) -> float:
    """Structural similarity with a Gaussian window, averaged over R, G and B."""
    _check_pair(image, reference)
    if min(image.shape[:2]) < SSIM_WINDOW:
        raise EnhanceError(f"SSIM needs at least {SSIM_WINDOW}x{SSIM_WINDOW} pixels, got {_size(image)}")
    # Only windows that lie wholly on the mask's scene count.
    windows = None if mask is None else _inner(cv2.erode(mask, np.ones((SSIM_WINDOW,) * 2, np.uint8)))
    maps = (_ssim_map(image[..., channel], reference[..., channel]) for channel in range(3))
    return fmean(cv2.mean(each, windows)[0] for each in maps)


def _ssim_map(first: Frame, second: Frame) -> np.ndarray:
    # Centred values keep the variances, which are differences of large squares, accurate in float32.
    x, y = (np.subtract(plane, 128, dtype=np.float32) for plane in (first, second))
    mean_x, mean_y = _local_mean(x), _local_mean(y)
    variances = _local_mean(x * x + y * y) - (mean_x * mean_x + mean_y * mean_y)
    covariance = _local_mean(x * y) - mean_x * mean_y
    mean_x += 128
    mean_y += 128
    brightness = (2 * mean_x * mean_y + _MEAN_FLOOR) / (mean_x * mean_x + mean_y * mean_y + _MEAN_FLOOR)
    structure = (2 * covariance + _VARIANCE_FLOOR) / (variances + _VARIANCE_FLOOR)
    return brightness * structure


def _local_mean(plane: np.ndarray) -> np.ndarray:
    """Gaussian means of the windows that lie wholly inside the plane."""
    return _inner(cv2.GaussianBlur(plane, (SSIM_WINDOW, SSIM_WINDOW), _SSIM_SIGMA))


def _inner(plane: np.ndarray) -> np.ndarray:
    margin = SSIM_WINDOW // 2
    return plane[margin:-margin, margin:-margin]


def _check_pair(image: Frame, reference: Frame) -> None:
    check_rgb(image)
    check_rgb(reference)
    if image.shape != reference.shape:
        raise EnhanceError(f"the image is {_size(image)} but its reference is {_size(reference)}")


def _size(frame: Frame) -> str:
    return f"{frame.shape[1]}x{frame.shape[0]}"
