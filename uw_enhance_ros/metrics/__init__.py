"""Image quality scores on HxWx3 uint8 RGB frames. They need only NumPy and OpenCV."""

from uw_enhance_ros.metrics.change import effect
from uw_enhance_ros.metrics.flicker import added_drift, added_flicker, blink_flicker
from uw_enhance_ros.metrics.matching import find_features, verified_matches
from uw_enhance_ros.metrics.reference import PSNR_CAP, mean_psnr, psnr, rmse, ssim
from uw_enhance_ros.metrics.underwater import UiqmParts, at_scoring_size, uciqe, uiqm, uiqm_parts

__all__ = [
    "PSNR_CAP",
    "UiqmParts",
    "added_drift",
    "added_flicker",
    "at_scoring_size",
    "blink_flicker",
    "effect",
    "find_features",
    "mean_psnr",
    "psnr",
    "rmse",
    "ssim",
    "uciqe",
    "uiqm",
    "uiqm_parts",
    "verified_matches",
]
