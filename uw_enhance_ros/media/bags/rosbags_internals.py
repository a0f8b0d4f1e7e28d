"""Every use of what rosbags does not document. test_rosbags_internals.py fails when any of it changes."""

import struct
from functools import partial

import lz4.frame
from rosbags.rosbag1 import Writer
from rosbags.rosbag1.reader import Header, RecordType, read_uint32
from rosbags.rosbag1.writer import WriteChunk
from rosbags.serde import SerdeError
from rosbags.typesys.msg import normalize_msgtype
from rosbags.typesys.store import Typestore

__all__ = [
    "Header",
    "RecordType",
    "Ros1Writer",
    "Typestore",
    "deserialize_ros1",
    "normalize_msgtype",
    "read_uint32",
]


def deserialize_ros1(
    store: Typestore, data: bytes | memoryview, name: str
) -> tuple[object, bytes | memoryview]:
    """A message and the bytes after it. ROS ignores those, but rosbags' public call refuses them."""
    definition = store.get_msgdef(name)
    try:
        content, end = definition.deserialize_ros1(data, 0, definition.cls, store)
    except (struct.error, ValueError) as error:
        raise SerdeError(str(error)) from error
    if end > len(data):
        raise SerdeError("cut short")
    return content, data[end:]


class Ros1Writer(Writer):
    def set_compression(self, fmt: Writer.CompressionFormat) -> None:
        super().set_compression(fmt)
        if fmt == Writer.CompressionFormat.LZ4:
            # The only kind of frame that ROS's roslz4 reads, and not the one that rosbags writes.
            self.compressor = partial(
                lz4.frame.compress, block_linked=False, content_checksum=True, store_size=False
            )

    def write_chunk(self, chunk: WriteChunk) -> None:
        super().write_chunk(chunk)
        # rosbags would hold an entry for every message to the end, where it needs only their number.
        chunk.connections = {key: range(len(entries)) for key, entries in chunk.connections.items()}  # type: ignore[misc]
