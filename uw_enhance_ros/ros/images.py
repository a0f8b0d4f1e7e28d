"""Frames as rclpy's Image and CompressedImage."""

import array
from functools import cache
from importlib import import_module

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.messages import compressed_fields, image_fields, image_size

#: The message type of each form of a camera's topic. The last two need packages that may be absent.
CAMERA_TYPES = {
    "raw": "sensor_msgs/msg/Image",
    "compressed": "sensor_msgs/msg/CompressedImage",
    "ffmpeg": "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
    "foxglove": "foxglove_msgs/msg/CompressedVideo",
}


@cache
def message_class(type_name: str) -> type | None:
    """None if its package is not installed."""
    module, _, name = type_name.replace("/", ".").rpartition(".")
    try:
        return getattr(import_module(module), name, None)
    except ImportError:
        return None


class ImageWriter:
    """Fills one Image again and again, since publish() has copied it by the time it returns."""

    def __init__(self) -> None:
        self._image = Image()

    def fill(self, header: Header, rgb: Frame, encoding: str) -> Image:
        image, size = self._image, image_size(rgb, encoding)
        if len(image.data) != size:
            # Anything but an array.array is checked byte by byte where field checks are on.
            image.data = array.array("B", bytes(size))
        image.header = header
        for name, value in image_fields(rgb, encoding, into=image.data).items():
            if name != "data":
                setattr(image, name, value)
        return image


def compressed_message(header: Header, rgb: Frame, encoding: str, *, quality: int = 90) -> CompressedImage:
    fields = compressed_fields(rgb, encoding, quality=quality)
    return CompressedImage(
        header=header, format=fields["format"], data=array.array("B", fields["data"].tobytes())
    )
