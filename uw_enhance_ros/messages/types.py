"""The fields that are read of each message. rclpy's classes and rosbags' both have them."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypedDict

from numpy.typing import NDArray

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Samples = NDArray[Any]  # uint8 or uint16; OpenCV's annotations lose the dtype
Bytes = Any  # array.array from rclpy, an ndarray from rosbags; Python 3.10 has no type for "a buffer"


class Time(Protocol):
    sec: int
    nanosec: int


class Header(Protocol):
    @property
    def stamp(self) -> Time: ...

    @property
    def frame_id(self) -> str: ...


class Stamped(Protocol):
    @property
    def header(self) -> Header: ...


class Image(Stamped, Protocol):
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Bytes


class CompressedImage(Stamped, Protocol):
    format: str
    data: Bytes


class CompressedVideo(Protocol):
    """Of foxglove_msgs."""

    timestamp: Time
    frame_id: str
    format: str
    data: Bytes


class FFMPEGPacket(Stamped, Protocol):
    """Of ffmpeg_image_transport_msgs."""

    encoding: str
    pts: int
    data: Bytes


CameraMessage = Image | CompressedImage | CompressedVideo | FFMPEGPacket


class _VideoHeader(NamedTuple):
    stamp: Time
    frame_id: str


class ImageFields(TypedDict):
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Samples


class CompressedFields(TypedDict):
    format: str
    data: Samples


def is_raw(message: object) -> "TypeIs[Image]":
    return hasattr(message, "step")


def has_header(message: object) -> "TypeIs[Stamped]":
    return hasattr(message, "header")


def format_of(message: CameraMessage) -> str:
    """The text that says what `data` holds."""
    return getattr(message, "format", None) or getattr(message, "encoding", "")


def header_of(message: Stamped | CompressedVideo) -> Header:
    """The header, or for a CompressedVideo something with its `stamp` and `frame_id`."""
    return message.header if has_header(message) else _VideoHeader(message.timestamp, message.frame_id)


def stamp_ns(message: Stamped | CompressedVideo) -> int:
    stamp = header_of(message).stamp
    return int(stamp.sec * 10**9 + stamp.nanosec)
