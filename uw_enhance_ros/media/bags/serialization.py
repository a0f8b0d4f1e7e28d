"""Images and camera info to and from the bytes in a bag. Other types are never looked into."""

from functools import cache
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.storage import MAX_RECORD_BYTES, Message, Topic, inflate
from uw_enhance_ros.messages import stamp_ns

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

# These three types are the same in every ROS 2 distribution, so a bag needs no definitions of its own.
STORES = {"cdr": Stores.ROS2_HUMBLE, "ros1": Stores.ROS1_NOETIC}
_store = cache(get_typestore)


def type_of(topic: Topic) -> str:
    """The ROS 2 name of the type, or "" where its serialization is not one of ours."""
    package, _, name = topic.type.replace("/msg/", "/").partition("/")
    return f"{package}/msg/{name}" if topic.serialization in STORES else ""


def is_zstd_message(message: Message) -> bool:
    """Whether rosbag2 compressed this message by itself. Plain CDR begins with a zero."""
    return message.topic.serialization == "cdr" and message.data[:4] == zstandard.FRAME_HEADER


def deserialize(message: Message) -> Any:
    topic, data = message.topic, message.data
    try:
        if is_zstd_message(message):
            size = zstandard.frame_content_size(data)
            data = inflate(data, "zstd", size if size >= 0 else MAX_RECORD_BYTES)
        store = _store(STORES[topic.serialization])
        read = store.deserialize_cdr if topic.serialization == "cdr" else store.deserialize_ros1
        return read(data, type_of(topic))
    except (SerdeError, zstandard.ZstdError) as error:
        raise EnhanceError(f"not a valid {topic.type}") from error


def derive(original: Message, topic: Topic, content: Any) -> Message:
    """A message with the times and the compression of the `original`."""
    store = _store(STORES[topic.serialization])
    write = store.serialize_cdr if topic.serialization == "cdr" else store.serialize_ros1
    data = write(content, type_of(topic))
    return original._replace(
        topic=topic, data=zstandard.compress(data, 1) if is_zstd_message(original) else data
    )


def stamp_seconds(content: Any) -> float:
    return stamp_ns(content) / 1e9  # rounded as in the node, so that both smooth alike
