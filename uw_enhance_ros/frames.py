"""What every part of the package means by a frame."""

from typing import TypeVar, Union, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.errors import EnhanceError

Frame = NDArray[np.uint8]
#: A frame with more than 8 bits, spread over the whole range of 16.
DeepFrame = NDArray[np.uint16]
Pixels = Union[Frame, DeepFrame]  # noqa: UP007 (NumPy 1.21's aliases take no |)
#: For a call that gives back the kind of frame that it takes.
AnyFrame = TypeVar("AnyFrame", bound=Pixels)
Floats = NDArray[np.float32]

MAX_PIXELS = 64_000_000


def check_size(width: int, height: int) -> None:
    """Refuse a size that is empty, or too large to allocate."""
    if width < 1 or height < 1:
        raise EnhanceError(f"a {width}x{height} frame is empty")
    if width * height > MAX_PIXELS:
        raise EnhanceError(f"a {width}x{height} frame is over the limit of {MAX_PIXELS // 10**6} megapixels")


def to_bytes(rgb: Pixels) -> Frame:
    """The frame itself if it has 8 bits, or else a rounded copy."""
    return cast(Frame, rgb if rgb.dtype == np.uint8 else cv2.convertScaleAbs(rgb, alpha=255 / 65535))


def check_rgb(frame: object, *, deep: bool = False) -> None:
    """Refuse anything but an HxWx3 uint8 array, or with `deep` also a uint16 one."""
    if not isinstance(frame, np.ndarray):
        raise EnhanceError(f"expected an HxWx3 uint8 RGB array, got {type(frame).__name__}")
    if frame.ndim != 3 or frame.shape[2] != 3:
        raise EnhanceError(f"expected an HxWx3 RGB array, got shape {frame.shape}")
    if frame.dtype != np.uint8 and not (deep and frame.dtype == np.uint16):
        also = ", or uint16 up to 65535" if deep else ""
        raise EnhanceError(f"expected a uint8 array with values 0 to 255{also}, got dtype {frame.dtype}")
    check_size(frame.shape[1], frame.shape[0])
