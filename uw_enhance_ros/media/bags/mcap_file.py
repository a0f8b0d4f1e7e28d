"""MCAP files (https://mcap.dev/spec).

The mcap library parses the summary and writes. Its reader gives up a whole chunk that was cut off,
and everything after a damaged one, so the walk over the data is done here.
"""

import struct
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import cast

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.writer import MCAP0_MAGIC, CompressionType, Writer

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.storage import MAX_RECORD_BYTES, Message, Topic, inflate

RECORD = struct.Struct("<BQ")  # opcode, length
MESSAGE = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
CHUNK = struct.Struct("<16xQII")  # unpacked size, CRC, length of the compression's name
MALFORMED = (McapError, struct.error, ValueError, OverflowError)
DESCRIPTION = "serialized_metadata"


def _fields(body: memoryview) -> ReadDataStream:
    return ReadDataStream(BytesIO(body))


class McapFile:
    identifier = "mcap"

    def __init__(self, path: Path, damage: Callable[[str], None]) -> None:
        self.damage = damage
        self.schemas: dict[int, records.Schema] = {}
        self.channels: dict[int, records.Channel] = {}
        self.description = ""
        self.compression = ""
        self.extras: dict[int, int] = {}  # opcodes of metadata and attachments, by offset
        self.file = path.open("rb")
        if self.file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
            self.close()
            raise EnhanceError("not an MCAP file")
        counts = self._count_by_summary() or self._count_by_walking()
        self.topics = [
            Topic(
                channel.id,
                channel.topic,
                self.schemas[channel.schema_id].name if channel.schema_id in self.schemas else "",
                counts.get(channel.id, 0),
                channel.message_encoding,
                channel.metadata.get("offered_qos_profiles", ""),
                channel.metadata.get("topic_type_hash", ""),
            )
            for channel in self.channels.values()
        ]

    def _count_by_summary(self) -> dict[int, int] | None:
        with suppress(*MALFORMED, OSError):
            self.file.seek(-len(MCAP0_MAGIC), 2)
            if self.file.read() != MCAP0_MAGIC:
                return None
            self.file.seek(0)
            summary = SeekingReader(self.file, record_size_limit=MAX_RECORD_BYTES).get_summary()
            if not summary or not summary.statistics or not summary.schemas:
                return None
            counts = summary.statistics.channel_message_counts
            if set(counts) <= set(summary.channels):
                self.schemas, self.channels = summary.schemas, summary.channels
                self.compression = next((x.compression for x in summary.chunk_indexes if x.compression), "")
                return counts
        return None

    def _count_by_walking(self) -> dict[int, int]:
        counts: dict[int, int] = {}
        for body in self._message_records():
            channel = MESSAGE.unpack_from(body)[0]
            counts[channel] = counts.get(channel, 0) + 1
        return counts

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        by_channel = {topic.id: topic for topic in topics}
        for body in self._message_records():
            channel, sequence, time, publish_time = MESSAGE.unpack_from(body)
            if channel in by_channel:
                yield Message(by_channel[channel], time, body[MESSAGE.size :], publish_time, sequence)
            elif channel not in self.channels:
                self.damage("some messages belong to a topic whose record is lost")

    def _message_records(self) -> Iterator[memoryview]:
        """Walk the file, and take note of the other records on the way."""
        offset = len(MCAP0_MAGIC)
        while True:
            opcode, body, whole = self.record_at(offset)
            if whole and opcode in (Opcode.DATA_END, Opcode.FOOTER):
                return
            try:
                if opcode == Opcode.CHUNK:
                    yield from self._sift(self._unpack(body, whole))
                elif whole and opcode in (Opcode.METADATA, Opcode.ATTACHMENT):
                    if opcode == Opcode.METADATA:
                        self.description = records.Metadata.read(_fields(body)).metadata.get(
                            DESCRIPTION, self.description
                        )
                    self.extras[offset] = opcode
                elif whole:
                    yield from self._sift(iter([(opcode, body)]))
            except MALFORMED as error:
                if whole:
                    self.damage(f"the {len(body):,} bytes from byte {offset:,} are damaged ({error})")
            if not whole:
                self.damage(f"cut off at byte {offset + len(body):,}; what was recorded after that is lost")
                return
            offset += RECORD.size + len(body)

    def record_at(self, offset: int) -> tuple[int, memoryview, bool]:
        """The opcode, the body, and whether all of it is there."""
        self.file.seek(offset)
        head = self.file.read(RECORD.size)
        opcode, length = RECORD.unpack(head) if len(head) == RECORD.size else (0, 0)
        if opcode == 0 or length > MAX_RECORD_BYTES:  # a power cut can leave zeros
            return 0, memoryview(b""), False
        body = self.file.read(length)
        return opcode, memoryview(body), len(body) == length

    def _unpack(self, chunk: memoryview, whole: bool) -> Iterator[tuple[int, memoryview]]:
        size, crc, name_length = CHUNK.unpack_from(chunk)
        start = CHUNK.size + name_length
        compression = str(chunk[CHUNK.size : start], "utf-8")
        (length,) = struct.unpack_from("<Q", chunk, start)
        content = inflate(chunk[start + 8 : start + 8 + length], compression, size)
        if whole and (len(content) != size or (crc and crc != zlib.crc32(content))):
            raise EnhanceError("wrong size or checksum")
        self.compression = self.compression or compression
        end = 0
        while end < len(content):
            opcode, length = RECORD.unpack_from(content, end)
            end += RECORD.size + length
            if opcode == 0 or end > len(content):
                raise EnhanceError("invalid record")
            yield opcode, content[end - length : end]

    def _sift(self, found: Iterator[tuple[int, memoryview]]) -> Iterator[memoryview]:
        for opcode, body in found:
            if opcode == Opcode.MESSAGE:
                if len(body) < MESSAGE.size:
                    raise EnhanceError("invalid message")
                yield body
            elif opcode == Opcode.SCHEMA:
                schema = records.Schema.read(_fields(body))
                self.schemas.setdefault(schema.id, schema)
            elif opcode == Opcode.CHANNEL:
                channel = records.Channel.read(_fields(body))
                self.channels.setdefault(channel.id, channel)

    def copy(self, path: Path) -> "McapCopy":
        return McapCopy(self, path)

    def close(self) -> None:
        self.file.close()


class McapCopy:
    def __init__(self, source: McapFile, path: Path) -> None:
        self.source = source
        self.file = path.open("xb")
        self.writer = Writer(self.file, compression=CompressionType[source.compression.upper() or "NONE"])
        profile = "ros2"
        with suppress(*MALFORMED):
            profile = records.Header.read(_fields(source.record_at(len(MCAP0_MAGIC))[1])).profile
        self.writer.start(profile)
        self.schemas: dict[tuple[str, str, bytes] | None, int] = {None: 0}
        self.channels: dict[Topic, int] = {}

    def add(self, topic: Topic) -> None:
        channel = self.source.channels[topic.id]
        schema = self.source.schemas.get(channel.schema_id)
        key = (schema.name, schema.encoding, schema.data) if schema else None
        details = channel.metadata
        if topic.definition:
            ros1 = topic.serialization == "ros1"
            name = topic.type.replace("/msg/", "/") if ros1 else topic.type
            key = name, "ros1msg" if ros1 else "ros2msg", topic.definition.text.encode()
            renewed = {"topic_type_hash": topic.type_hash, "md5sum": topic.definition.md5}
            details = {field: renewed.get(field, value) for field, value in details.items()}
        if key and key not in self.schemas:
            self.schemas[key] = self.writer.register_schema(*key)
        self.channels[topic] = self.writer.register_channel(
            topic.name, channel.message_encoding, self.schemas[key], details
        )

    def write(self, message: Message) -> None:
        data = cast(bytes, message.data)  # a memoryview serves, and saves a copy
        self.writer.add_message(
            self.channels[message.topic], message.time, data, message.publish_time, message.sequence
        )

    def finish(self, description: str) -> None:
        for offset, opcode in self.source.extras.items():
            body = self.source.record_at(offset)[1]
            if opcode == Opcode.METADATA:
                record = records.Metadata.read(_fields(body))
                if DESCRIPTION in record.metadata:
                    record.metadata[DESCRIPTION] = description
                self.writer.add_metadata(record.name, record.metadata)
                continue
            try:
                self.writer.add_attachment(**vars(records.Attachment.read(_fields(body))))
            except MALFORMED:
                self.source.damage(f"the attachment at byte {offset:,} is damaged")
        self.writer.finish()

    def close(self) -> None:
        self.file.close()
