"""The payload and format text of sensor_msgs/CompressedImage."""

import re
import struct

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import check_size
from uw_enhance_ros.messages.raw import LAYOUTS, Layout
from uw_enhance_ros.messages.types import CameraMessage, Samples, format_of

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_JPEG_START, _JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"
_JPEG_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])")  # the markers that a length follows
_JPEG_FRAME_HEADERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def source_encoding(format_text: str) -> str:
    """'rgb8; jpeg compressed bgr8' -> 'rgb8'. A plain 'jpg' names no encoding."""
    source, separator, _ = format_text.partition(";")
    return source.strip() if separator else ""


def read_compressed(message: CameraMessage) -> tuple[Samples, Layout]:
    """The decoded samples of a CompressedImage, and what they mean by image_transport's rules."""
    payload, text = bytes(message.data), format_of(message)
    described = f"the {len(payload)} bytes of a {text[:60]!r} frame"
    check_size(*_stated_size(payload, described))
    try:
        samples = cv2.imdecode(np.frombuffer(payload, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error:
        samples = None
    if samples is None:
        raise EnhanceError(f"{described} are damaged and cannot be decoded")

    source = source_encoding(text)
    if samples.ndim == 2:
        # ROS 1 compresses a mosaic as it is; ROS 2 makes it grey first, and says so.
        mosaic = source.startswith("bayer") and source in LAYOUTS and "compressed mono" not in text
        return samples, LAYOUTS[source if mosaic else "mono8"]
    order = "rgb" if source.startswith(("rgb", "bgr")) and "compressed bgr" not in text else "bgr"
    return samples, LAYOUTS[order + ("a8" if samples.shape[2] == 4 else "8")]


def _stated_size(payload: bytes, described: str) -> tuple[int, int]:
    """Width and height from the header. OpenCV cannot tell them without allocating the picture."""
    try:
        if payload.startswith(_PNG_START):
            width, height = struct.unpack_from(">II", payload, len(_PNG_START))
            return width, height
        if not payload.startswith(_JPEG_START):
            raise EnhanceError(f"{described} are neither JPEG nor PNG")
        position = 2
        while segment := _JPEG_SEGMENT.search(payload, position):
            position = segment.end()
            if segment[1][0] in _JPEG_FRAME_HEADERS:
                height, width = struct.unpack_from(">HH", payload, position + 3)
                # Some OpenCV versions fill the missing part of a JPEG with grey and report success.
                if payload.rfind(_JPEG_END) < position:
                    break
                return width, height
            position += struct.unpack_from(">H", payload, position)[0]
    except struct.error:
        pass
    raise EnhanceError(f"{described} are cut short")
