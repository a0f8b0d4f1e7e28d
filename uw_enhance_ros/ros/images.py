"""Frames as rclpy's Image and CompressedImage."""

import array

from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.messages import compressed_fields, image_fields, image_size

CameraMessage = Image | CompressedImage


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
