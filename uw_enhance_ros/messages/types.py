"""The fields that are read of each message. rclpy's classes and rosbags' both have them."""

from typing import TYPE_CHECKING, Any, Protocol, TypedDict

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


def stamp_ns(message: Stamped) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)
