"""Every use of what rosbags does not document. test_rosbags_internals.py fails when any of it changes."""

from functools import partial

import lz4.frame
from rosbags.rosbag1 import Writer
from rosbags.rosbag1.reader import Header, RecordType, read_uint32
from rosbags.rosbag1.writer import WriteChunk
from rosbags.typesys.msg import normalize_msgtype

__all__ = ["Header", "RecordType", "Ros1Writer", "normalize_msgtype", "read_uint32"]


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
