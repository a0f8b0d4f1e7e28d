"""ROS 1 bags, format 2.0. rosbags writes them; it reads none without an index, so reading is done here."""

import struct
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from rosbags.interfaces import Connection
from rosbags.rosbag1 import ReaderError

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.rosbags_internals import (
    Header,
    RecordType,
    Ros1Writer,
    normalize_msgtype,
    read_uint32,
)
from uw_enhance_ros.media.bags.storage import MAX_RECORD_BYTES, Message, Topic, inflate

MAGIC = b"#ROSBAG V2.0\n"
MALFORMED = (ReaderError, struct.error, ValueError)
LONGEST_HEADER = 2**20
OPEN_CHUNK_BYTES = 2**27  # the most that is read of a chunk whose size was never filled in


def _read_record(file: BinaryIO) -> tuple[int, Header, bytes, bool]:
    """The kind, the header, the data, and whether all of it is there."""
    start = file.tell()
    if read_uint32(file) > LONGEST_HEADER:
        raise EnhanceError("invalid record")
    file.seek(start)
    header = Header.read(file)
    kind, length = header.get_uint8("op"), read_uint32(file)
    if length > MAX_RECORD_BYTES:
        raise EnhanceError("invalid record")
    if kind == RecordType.CHUNK and not length:  # the recorder died with this chunk open
        return kind, header, file.read(OPEN_CHUNK_BYTES), False
    data = file.read(length)
    return kind, header, data, len(data) == length


class Ros1File:
    identifier = "ros1"
    description = ""

    def __init__(self, path: Path, damage: Callable[[str], None]) -> None:
        self.damage = damage
        self.connections: dict[int, dict[str, Any]] = {}  # as arguments of rosbags' add_connection
        self.compression = "none"
        self.file = path.open("rb")
        try:
            if self.file.read(len(MAGIC)) != MAGIC:
                raise EnhanceError("not a ROS 1 bag of format 2.0")
            header = _read_record(self.file)[1]
            if header.get("encryptor", b"") not in (b"", b"rosbag/NoEncryptor"):
                raise EnhanceError("encrypted; run rosbag decrypt first")
            self.start, self.index = self.file.tell(), header.get_uint64("index_pos")
        except MALFORMED as error:
            self.close()
            raise EnhanceError(str(error)) from error
        try:
            counts = self._count_by_index(header)
        except (*MALFORMED, OSError):
            counts = Counter(connection for connection, _, _ in self._message_records())
        self.topics = [
            Topic(
                key,
                connection["topic"],
                connection["msgtype"],
                counts[key],
                "ros1",
                type_hash=connection["md5sum"],
            )
            for key, connection in self.connections.items()
        ]

    def _count_by_index(self, bag: Header) -> Counter[int]:
        if not self.index:
            raise EnhanceError("no index")
        counts: Counter[int] = Counter()
        self.file.seek(self.index)
        for _ in range(bag.get_uint32("conn_count") + bag.get_uint32("chunk_count")):
            kind, header, data, whole = _read_record(self.file)
            if kind == RecordType.CONNECTION:
                self._note_connection(header, data)
            elif kind == RecordType.CHUNK_INFO and whole:
                counts.update(dict(struct.iter_unpack("<II", data)))
            else:
                raise EnhanceError("damaged index")
        return counts

    def _note_connection(self, header: Header, data: bytes) -> None:
        fields = Header.read(BytesIO(struct.pack("<I", len(data)) + data))
        connection = {
            "topic": header.get_string("topic"),
            "msgtype": normalize_msgtype(fields.get_string("type")),
            "md5sum": fields.get_string("md5sum"),
            "msgdef": fields.get("message_definition", b"").decode(errors="replace"),
            "callerid": fields.get_string("callerid") if "callerid" in fields else None,
            "latching": int(fields["latching"] == b"1") if "latching" in fields else None,
        }
        self.connections.setdefault(header.get_uint32("conn"), connection)

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        by_connection = {topic.id: topic for topic in topics}
        for connection, time, data in self._message_records():
            if connection in by_connection:
                yield Message(by_connection[connection], time, data)
            elif connection not in self.connections:
                self.damage("some messages belong to a topic whose record is lost")

    def _message_records(self) -> Iterator[tuple[int, int, bytes]]:
        offset, whole = self.start, True
        while whole and offset != self.index:
            self.file.seek(offset)
            try:
                kind, header, data, whole = _read_record(self.file)
            except MALFORMED:
                break
            end = self.file.tell()
            try:
                if kind == RecordType.CHUNK:
                    yield from self._unpack(header, data, whole)
            except MALFORMED as error:
                if whole:
                    self.damage(f"the {len(data):,} bytes from byte {offset:,} are damaged ({error})")
            offset = end
        if offset != self.index or not whole:
            self.damage(f"cut off at byte {offset:,}; what was recorded after that is lost")

    def _unpack(self, chunk: Header, packed: bytes, whole: bool) -> Iterator[tuple[int, int, bytes]]:
        compression, size = chunk.get_string("compression"), chunk.get_uint32("size")
        content = inflate(packed, compression, size or OPEN_CHUNK_BYTES)
        if whole and len(content) != size:
            raise EnhanceError("wrong size")
        self.compression = compression
        file = BytesIO(content.obj)  # shares the bytes
        while file.tell() < len(content):
            kind, header, data, complete = _read_record(file)
            if not complete:
                raise EnhanceError("invalid record")
            if kind == RecordType.CONNECTION:
                self._note_connection(header, data)
            elif kind == RecordType.MSGDATA:
                yield header.get_uint32("conn"), header.get_time("time"), data

    def copy(self, path: Path) -> "Ros1Copy":
        next(self._message_records(), None)  # only a chunk tells the compression
        return Ros1Copy(self, path)

    def close(self) -> None:
        self.file.close()


class Ros1Copy:
    def __init__(self, source: Ros1File, path: Path) -> None:
        self.source = source
        self.writer = Ros1Writer(path)
        if source.compression in ("bz2", "lz4"):
            self.writer.set_compression(Ros1Writer.CompressionFormat[source.compression.upper()])
        self.writer.open()
        self.connections: dict[Topic, Connection] = {}
        self._distinct: dict[tuple[object, ...], Connection] = {}

    def add(self, topic: Topic) -> None:
        arguments: dict[str, Any] = dict(self.source.connections[topic.id], topic=topic.name)
        if topic.definition:
            arguments.update(msgtype=topic.type, msgdef=topic.definition.text, md5sum=topic.definition.md5)
        key = tuple(arguments.values())  # a publisher that reconnected is listed twice, which rosbags refuses
        if key not in self._distinct:
            self._distinct[key] = self.writer.add_connection(**arguments)
        self.connections[topic] = self._distinct[key]

    def write(self, message: Message) -> None:
        self.writer.write(self.connections[message.topic], message.time, message.data)

    def finish(self, description: str) -> None:
        self.writer.close()

    def close(self) -> None:
        self.writer.abort()
