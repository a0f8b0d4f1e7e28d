"""A camera's messages to and from arrays. Imports no rclpy, so messages read from bags work too."""

from uw_enhance_ros.messages.bit_depth import BitDepth
from uw_enhance_ros.messages.camera_info import InfoMatcher
from uw_enhance_ros.messages.decode import Decoder, Picture, is_depth, named_as_depth
from uw_enhance_ros.messages.encode import compressed_fields, image_fields, image_size
from uw_enhance_ros.messages.topics import base_topic, camera_info_topic, compressed_topic, enhanced_topic
from uw_enhance_ros.messages.types import header_of, stamp_ns
from uw_enhance_ros.messages.video import DecodedFrame, VideoDecoder, is_video, rgb_of

__all__ = [
    "BitDepth",
    "DecodedFrame",
    "Decoder",
    "InfoMatcher",
    "Picture",
    "VideoDecoder",
    "base_topic",
    "camera_info_topic",
    "compressed_fields",
    "compressed_topic",
    "enhanced_topic",
    "header_of",
    "image_fields",
    "image_size",
    "is_depth",
    "is_video",
    "named_as_depth",
    "rgb_of",
    "stamp_ns",
]
