"""Cameras' messages and camera info to and from the bytes in a bag. Other types are never looked into."""

import re
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.rosbags_internals import Typestore, deserialize_ros1
from uw_enhance_ros.media.bags.storage import MAX_RECORD_BYTES, Definition, Message, Topic, inflate
from uw_enhance_ros.messages.types import CameraMessage, Header, Stamped

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
_FOXGLOVE_FIELDS = "builtin_interfaces/Time timestamp, string frame_id, uint8[] data, string format"
# ROS 1's package has another layout under the same name, and only its MD5 sum tells.
_ROS1_PACKET, _ROS1_PACKET_MD5 = (
    "ffmpeg_image_transport_msgs/msg/Ros1Packet",
    "dedcac975af2f047308b4b7449e5c259",
)
_FOREIGN_TYPES = {
    "foxglove_msgs/msg/CompressedVideo": _FOXGLOVE_FIELDS,
    "foxglove_msgs/msg/CompressedImage": _FOXGLOVE_FIELDS,
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header, int32 width, int32 height, "
    "string encoding, uint64 pts, uint8 flags, bool is_bigendian, uint8[] data",
    _ROS1_PACKET: "std_msgs/Header header, uint8[] data, int32 img_width, int32 img_height, "
    "string encoding, uint64 pts, uint8 flags",
}
CAMERA_TYPES = (IMAGE, COMPRESSED, *_FOREIGN_TYPES)

# These types are the same in every ROS 2 distribution, so a bag needs no definitions of its own.
_STORES = {"cdr": Stores.ROS2_HUMBLE, "ros1": Stores.ROS1_NOETIC}


@cache
def _store(serialization: str) -> Typestore:
    store = get_typestore(_STORES[serialization])
    for name, fields in _FOREIGN_TYPES.items():
        store.register(get_types_from_msg(fields.replace(", ", "\n"), name))
    return store


def type_of(topic: Topic) -> str:
    """The ROS 2 name of the type, or "" where its serialization is not one of ours."""
    parts = re.split("[/.:]+", topic.type)  # recorders outside ROS write foxglove.CompressedVideo
    package = "foxglove_msgs" if parts[0] == "foxglove" else parts[0]
    return f"{package}/msg/{parts[-1]}" if topic.serialization in _STORES else ""


def as_compressed_image(topic: Topic) -> Topic:
    """A topic like this one, but of CompressedImage, which its file may not have defined."""
    if type_of(topic) == COMPRESSED:
        return topic
    store, ros1 = _store(topic.serialization), topic.serialization == "ros1"
    return replace(
        topic,
        type=COMPRESSED,
        type_hash=topic.type_hash and store.hash_rihs01(COMPRESSED),
        definition=Definition(*store.generate_msgdef(COMPRESSED, ros_version=1 if ros1 else 2)),
    )


def is_zstd_message(message: Message) -> bool:
    """Whether rosbag2 compressed this message by itself. Plain CDR begins with a zero."""
    return message.topic.serialization == "cdr" and message.data[:4] == zstandard.FRAME_HEADER


def read_camera(message: Message) -> CameraMessage:
    return _deserialize(message)[0]


def read_info(message: Message) -> Stamped:
    return _deserialize(message)[0]


def projection(info: Stamped) -> NDArray[np.float64]:
    """A CameraInfo's 3x4 matrix, which ROS 1 calls P."""
    return np.reshape(getattr(info, "p" if hasattr(info, "p") else "P"), (3, 4))


def _deserialize(message: Message) -> tuple[Any, bytes | memoryview]:
    """The content, whose class rosbags makes at run time, and any bytes after it."""
    topic, data = message.topic, message.data
    try:
        if topic.serialization == "ros1":
            name = _ROS1_PACKET if topic.type_hash == _ROS1_PACKET_MD5 else type_of(topic)
            return deserialize_ros1(_store("ros1"), data, name)
        if is_zstd_message(message):
            size = zstandard.frame_content_size(data)
            data = inflate(data, "zstd", size if size >= 0 else MAX_RECORD_BYTES)
        return _store("cdr").deserialize_cdr(data, type_of(topic)), b""
    except (SerdeError, zstandard.ZstdError) as error:
        raise EnhanceError(f"not a valid {topic.type}") from error


def derive_image(original: Message, topic: Topic, header: Header, fields: Mapping[str, object]) -> Message:
    """An Image or CompressedImage with the times and the compression of the `original`."""
    content = _class(topic, type_of(topic))(_full_header(topic, header), **fields)
    # The RealSense SDK defines Image with one more field, and the new topic inherits that definition.
    extended = topic.serialization == "ros1" and topic.definition is None
    return _derive(original, topic, content, _deserialize(original)[1] if extended else b"")


def derive_info(original: Message, topic: Topic, header: Header, info: Stamped) -> Message:
    """A CameraInfo under another header, with the times and the compression of the `original`."""
    content: Any = copy(info)
    content.header = _full_header(topic, header)
    return _derive(original, topic, content, b"")


def _class(topic: Topic, name: str) -> Callable[..., object]:
    return _store(topic.serialization).types[name]


def _full_header(topic: Topic, header: Header) -> object:
    """A CompressedVideo has only the parts of a header."""
    sequence = [getattr(header, "seq", 0)] if topic.serialization == "ros1" else []
    return _class(topic, "std_msgs/msg/Header")(*sequence, header.stamp, header.frame_id)


def _derive(original: Message, topic: Topic, content: object, tail: bytes | memoryview) -> Message:
    store = _store(topic.serialization)
    write = store.serialize_cdr if topic.serialization == "cdr" else store.serialize_ros1
    data: bytes | memoryview = write(content, type_of(topic))
    if tail:
        data = b"".join((data, tail))
    return original._replace(
        topic=topic, data=zstandard.compress(data, 1) if is_zstd_message(original) else data
    )
