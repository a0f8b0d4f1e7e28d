"""A camera's messages as RGB pictures."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.messages.bit_depth import BitDepth
from uw_enhance_ros.messages.compressed import read_compressed, source_encoding
from uw_enhance_ros.messages.raw import read_raw
from uw_enhance_ros.messages.types import CompressedImage, Image, Samples, is_raw

_DEPTH_ENCODINGS = ("16UC1", "32FC1")


class Picture(NamedTuple):
    """What a message shows: a frame, and how to put an enhanced one back into a message."""

    rgb: Frame  # may be a view of the message's own bytes
    encoding: str  # the encoding to answer in: rgb8, bgr8 or mono8


def is_depth(message: Image | CompressedImage) -> bool:
    """Whether an Image or CompressedImage holds distances rather than a picture."""
    return _encoding(message) in _DEPTH_ENCODINGS or "compressedDepth" in getattr(message, "format", "")


def _encoding(message: Image | CompressedImage) -> str:
    return message.encoding if is_raw(message) else source_encoding(message.format)


class Decoder:
    """Decodes one camera's Image or CompressedImage messages.

    `bit_depth` is how many bits of a 16-bit sample the sensor fills; 0 finds out, as BitDepth does.
    """

    def __init__(self, bit_depth: int = 0) -> None:
        self.bit_depth = BitDepth(bit_depth)

    def decode(self, message: Image | CompressedImage) -> Picture:
        if is_depth(message):
            name = message.encoding if is_raw(message) else message.format[:60]
            raise EnhanceError(
                f"{name!r} is a depth image, not a picture; use the camera's colour or mono topic"
            )
        samples, layout = read_raw(message) if is_raw(message) else read_compressed(message)
        if samples.dtype != np.uint8:
            self.bit_depth.observe(samples)
            samples = self.bit_depth.to_8_bits(samples)
        rgb: Samples = samples if layout.to_rgb is None else cv2.cvtColor(samples, layout.to_rgb)
        if is_raw(message):
            rgb = rgb[: message.height, : message.width]
        if layout.to_rgb == cv2.COLOR_GRAY2RGB:
            return Picture(rgb, "mono8")
        return Picture(rgb, "rgb8" if _encoding(message) == "rgb8" else "bgr8")

    def decode_together(self, messages: Sequence[Image | CompressedImage]) -> list[Picture]:
        """A stereo pair at one exposure, whichever eye holds the brightest sample."""
        bits = self.bit_depth.bits
        pictures = [self.decode(message) for message in messages]
        return pictures if self.bit_depth.bits == bits else self.decode_together(messages)
