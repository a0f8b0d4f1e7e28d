"""A camera's messages as RGB pictures."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.messages.bit_depth import BitDepth
from uw_enhance_ros.messages.compressed import read_compressed, source_encoding
from uw_enhance_ros.messages.raw import LAYOUTS, Layout, read_raw
from uw_enhance_ros.messages.types import CameraMessage, Samples, format_of, is_raw
from uw_enhance_ros.messages.video import DecodedFrame, is_video, rgb_of

Decodable = CameraMessage | DecodedFrame

_DEPTH_FORMAT = re.compile(r"^\s*(16UC1|32FC1|64FC1|Z16)\b|compressedDepth", re.IGNORECASE)
_DEPTH_NAME = re.compile("depth|disparity", re.IGNORECASE)


class Picture(NamedTuple):
    """What a message shows: a frame, and how to put an enhanced one back into a message."""

    rgb: Samples  # HxWx3, uint16 only from a deep Decoder; may be a view of the message's own bytes
    encoding: str  # the encoding to answer in: rgb8, bgr8 or mono8


def is_depth(message: CameraMessage) -> bool:
    """Whether a message says that it holds distances rather than a picture."""
    return bool(_DEPTH_FORMAT.search(format_of(message)))


def named_as_depth(name: str) -> bool:
    """Whether 16-bit grey under this topic or path is depth. Only the name tells it from a picture."""
    return bool(_DEPTH_NAME.search(name))


class Decoder:
    """Decodes one camera's Image or CompressedImage messages, and the frames of its VideoDecoder.

    `bit_depth` is how many bits of a 16-bit sample the sensor fills; 0 finds out. Cameras that are given
    the same BitDepth share it. With `deep`, frames of over 8 bits come as uint16 over the full range.
    """

    def __init__(self, bit_depth: int | BitDepth = 0, *, deep: bool = False) -> None:
        self.bit_depth = bit_depth if isinstance(bit_depth, BitDepth) else BitDepth(bit_depth)
        self._deep = deep

    def decode(self, message: Decodable) -> Picture:
        """Raises EnhanceError for depth, an unknown encoding, or data that does not fit its description."""
        return self.decode_together([message])[0]

    def decode_together(self, messages: Sequence[Decodable]) -> list[Picture]:
        """A stereo pair at one exposure, whichever eye is the brighter."""
        stored = [self._read(message) for message in messages]
        return [self._convert(message, *each) for message, each in zip(messages, stored, strict=True)]

    def observe(self, message: Decodable) -> None:
        """Let a message count towards the bit depth, without making its picture."""
        self._read(message)

    def _read(self, message: Decodable) -> tuple[Samples, Layout]:
        if isinstance(message, DecodedFrame):
            return rgb_of(message.planes, deep=self._deep), LAYOUTS["rgb8"]
        name = format_of(message)[:60]
        if is_depth(message):
            raise EnhanceError(
                f"{name!r} is a depth image, not a picture; use the camera's colour or mono topic"
            )
        if is_video(message):
            raise EnhanceError(f"{name!r} is video, whose packets must go through a VideoDecoder first")
        samples, layout = read_raw(message) if is_raw(message) else read_compressed(message)
        if samples.dtype != np.uint8:
            self.bit_depth.observe(samples)
        return samples, layout

    def _convert(self, message: Decodable, samples: Samples, layout: Layout) -> Picture:
        if isinstance(message, DecodedFrame):
            return Picture(samples, "mono8" if message.planes.format.name.startswith("gray") else "bgr8")
        if samples.dtype != np.uint8:
            samples = self.bit_depth.to_16_bits(samples) if self._deep else self.bit_depth.to_8_bits(samples)
        rgb: Samples = samples if layout.to_rgb is None else cv2.cvtColor(samples, layout.to_rgb)
        if is_raw(message):
            rgb = rgb[: message.height, : message.width]
        if layout.to_rgb == cv2.COLOR_GRAY2RGB:
            return Picture(rgb, "mono8")
        encoding = message.encoding if is_raw(message) else source_encoding(format_of(message))
        return Picture(rgb, "rgb8" if encoding.lower() == "rgb8" else "bgr8")
