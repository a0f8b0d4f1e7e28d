"""What the three kinds of bag file have in common."""

import bz2
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import lz4.frame
import zstandard

from uw_enhance_ros.errors import EnhanceError

MAX_RECORD_BYTES = 2**30


class Definition(NamedTuple):
    text: str
    md5: str  # only ROS 1 states it


@dataclass(eq=False)
class Topic:
    """A topic of one file. A renamed copy keeps the `id`, and so inherits the type, definition and QoS."""

    id: int
    name: str
    type: str
    count: int = 0
    serialization: str = "cdr"
    qos: str = ""
    type_hash: str = ""
    definition: Definition | None = None  # only of a copy that is of another type


class Message(NamedTuple):
    topic: Topic
    time: int
    data: bytes | memoryview
    publish_time: int = 0
    sequence: int = 0


class Copy(Protocol):
    """A file being written in the manner of the one it copies."""

    def add(self, topic: Topic) -> None: ...

    def write(self, message: Message) -> None: ...

    def finish(self, description: str) -> None:
        """`description` replaces the rosbag2 metadata that the original holds inside it, if any."""

    def close(self) -> None: ...


class Storage(Protocol):
    """One file of a bag. Damage goes to the callback it was opened with, and reading goes on."""

    identifier: str
    topics: list[Topic]
    description: str

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        """In the order of recording."""

    def copy(self, path: Path) -> Copy: ...

    def close(self) -> None: ...


def inflate(data: bytes | memoryview, compression: str, size: int) -> memoryview:
    """Up to `size` bytes of a chunk. One that was cut off gives its beginning."""
    if size > MAX_RECORD_BYTES:
        raise EnhanceError(f"{size} bytes are over the limit of 1 GiB a record")
    try:
        if compression in ("", "none"):
            return memoryview(data)
        if compression == "zstd":
            return memoryview(zstandard.ZstdDecompressor().stream_reader(data).read(size))
        if compression == "lz4":
            return memoryview(lz4.frame.LZ4FrameDecompressor().decompress(data, size))
        if compression == "bz2":
            return memoryview(bz2.BZ2Decompressor().decompress(data, size))
    except (zstandard.ZstdError, RuntimeError, OSError) as error:
        raise EnhanceError(f"invalid {compression} data") from error
    raise EnhanceError(f"unknown compression {compression!r}")
