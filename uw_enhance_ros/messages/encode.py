"""RGB pictures as the fields of an Image or CompressedImage, always in 8 bits."""

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels, to_bytes
from uw_enhance_ros.messages.types import Bytes, CompressedFields, ImageFields, Samples

_FROM_RGB = {"rgb8": None, "bgr8": cv2.COLOR_RGB2BGR, "mono8": cv2.COLOR_RGB2GRAY}


def image_size(rgb: Pixels, encoding: str) -> int:
    """The length of the `data` that image_fields gives."""
    return rgb.size // 3 if encoding == "mono8" else rgb.size


def image_fields(rgb: Pixels, encoding: str, *, into: Bytes = None) -> ImageFields:
    """Every field of an Image but its header; `data` is a flat uint8 array.

    With `into`, a writable buffer of image_size() bytes, the pixels are converted straight into it.
    """
    _check(encoding)
    rgb = to_bytes(rgb)
    height, width = rgb.shape[:2]
    target = None
    if into is not None:
        target = np.frombuffer(into, np.uint8).reshape(rgb.shape[:2] if encoding == "mono8" else rgb.shape)
    pixels: Samples = rgb
    if (conversion := _FROM_RGB[encoding]) is not None:
        pixels = cv2.cvtColor(rgb, conversion, dst=target)
    elif target is not None:
        np.copyto(target, rgb)
        pixels = target
    return {
        "height": height,
        "width": width,
        "encoding": encoding,
        "is_bigendian": 0,
        "step": pixels.size // height,
        "data": pixels.ravel(),
    }


def compressed_fields(
    rgb: Pixels, encoding: str, *, codec: str = "jpeg", quality: int = 90
) -> CompressedFields:
    """The `format` and `data` of a CompressedImage, as image_transport writes them."""
    _check(encoding)
    if codec not in ("jpeg", "png"):
        raise EnhanceError(f"the codec must be jpeg or png, not {codec!r}")
    stored = "mono8" if encoding == "mono8" else "bgr8"
    pixels = cv2.cvtColor(to_bytes(rgb), cv2.COLOR_RGB2GRAY if encoding == "mono8" else cv2.COLOR_RGB2BGR)
    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if codec == "jpeg" else []
    written, data = cv2.imencode(f".{codec}", pixels, options)
    if not written:
        raise EnhanceError(f"a {rgb.shape[1]}x{rgb.shape[0]} frame cannot be stored as {codec}")
    # Without "compressed bgr", image_transport's reader would swap red and blue.
    return {"format": f"{encoding}; {codec} compressed {stored}", "data": data.ravel()}


def _check(encoding: str) -> None:
    if encoding not in _FROM_RGB:
        raise EnhanceError(f"the output encoding must be rgb8, bgr8 or mono8, not {encoding!r}")
