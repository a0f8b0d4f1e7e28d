"""rosbag2's sqlite3 files. A copy takes the original's tables, so it suits the same distribution."""

import shutil
import sqlite3
import struct
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.storage import Message, Topic

MAGIC = b"SQLite format 3\0"
HEADER = struct.Struct(">16sH10xI")  # magic, page size, pages
UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError)
LONGEST_GAP = 10_000_000  # unreadable rows in a row, after which the rest is given up


class SqliteFile:
    identifier = "sqlite3"

    def __init__(self, path: Path, damage: Callable[[str], None]) -> None:
        self.damage = damage
        try:
            with ExitStack() as stack:
                self.database = self._connect(path, stack)
                self.topics = self._read_topics()
                self._stack = stack.pop_all()
        except UNREADABLE as error:
            raise EnhanceError(f"its list of topics is unreadable ({error})") from error
        self.description = ""
        with suppress(*UNREADABLE):  # older distributions have no such table
            for (text,) in self.database.execute("SELECT metadata FROM metadata ORDER BY id"):
                self.description = text

    def _connect(self, path: Path, stack: ExitStack) -> sqlite3.Connection:
        with path.open("rb") as file:
            magic, page_size, pages = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size))
        if magic != MAGIC or not page_size:
            raise EnhanceError("not an SQLite file")
        page_size = 65536 if page_size == 1 else page_size
        size = path.stat().st_size
        logs = [Path(f"{path}{ending}") for ending in ("-wal", "-journal")]
        logs = [log for log in logs if log.exists() and log.stat().st_size]
        if size < pages * page_size and not logs:
            self.damage(
                f"cut off at byte {size:,} of {pages * page_size:,}; what was recorded after that is lost"
            )

        address = f"{path.resolve().as_uri()}?immutable=1"
        if logs or size % page_size:
            # SQLite recovers a log by writing, and would pad half a page with zeros. Work on a copy.
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="uw-enhance-")))
            for original in (path, *logs):
                shutil.copyfile(original, scratch / original.name)
            with (scratch / path.name).open("r+b") as copy:
                copy.truncate(size - size % page_size)
            address = (scratch / path.name).as_uri()
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        stack.callback(database.close)
        database.execute("PRAGMA writable_schema = ON")  # else a file shorter than it says is refused
        return database

    def _read_topics(self) -> list[Topic]:
        rows = self.database.execute("SELECT * FROM topics ORDER BY id")
        columns = [column[0] for column in rows.description]
        topics = [dict(zip(columns, row, strict=True)) for row in rows]
        texts = ("name", "type", "serialization_format")
        if not all(isinstance(topic.get(column), str) for topic in topics for column in texts):
            raise EnhanceError("its list of topics is damaged, or not that of a bag")
        self.topic_rows = {topic["id"]: topic for topic in topics}
        try:
            counts = Counter(topic for (topic,) in self.database.execute("SELECT topic_id FROM messages"))
        except UNREADABLE:
            counts = Counter(topic for topic, _, _ in self._rows(()))
        return [
            Topic(
                topic["id"],
                topic["name"],
                topic["type"],
                counts[topic["id"]],
                topic["serialization_format"],
                topic.get("offered_qos_profiles", ""),
                topic.get("type_description_hash", ""),
            )
            for topic in topics
        ]

    def messages(self, topics: Collection[Topic]) -> Iterator[Message]:
        by_id = {topic.id: topic for topic in topics}
        known = {topic.id for topic in self.topics}
        for topic, time, data in self._rows(by_id):
            if topic in by_id and isinstance(time, int) and isinstance(data, bytes):
                yield Message(by_id[topic], time, data)
            elif topic in by_id or topic not in known:
                self.damage("some messages have no valid topic, time or data")

    def _rows(self, with_data: Collection[int]) -> Iterator[tuple[int, object, object]]:
        # One query a row, so that a damaged page costs only the rows on it.
        query = (
            f"SELECT id, topic_id, timestamp, CASE WHEN topic_id IN ({','.join('?' * len(with_data))}) "
            "THEN data END FROM messages WHERE id >= ? ORDER BY id LIMIT 1"
        )
        next_id = gap = 0
        while gap < LONGEST_GAP:
            try:
                row = self.database.execute(query, (*with_data, next_id)).fetchone()
            except UNREADABLE as error:
                if not gap:
                    self.damage(f"some messages are unreadable ({error})")
                step = 1 + gap // 200  # ever longer, since in a cut-off file nothing more comes
                next_id, gap = next_id + step, gap + step
                continue
            if row is None:
                return
            if row[0] < next_id:
                self.damage("its rows are out of order, and the later ones are unreadable")
                return
            yield row[1:]
            next_id, gap = row[0] + 1, 0

    def copy(self, path: Path) -> "SqliteCopy":
        return SqliteCopy(self, path)

    def close(self) -> None:
        self._stack.close()


class SqliteCopy:
    def __init__(self, source: SqliteFile, path: Path) -> None:
        self.source = source
        self.ids: dict[Topic, int] = {}
        self.database = sqlite3.connect(path)
        self.database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        definitions = source.database.execute(
            "SELECT type, name, sql FROM sqlite_master "
            "WHERE type IN ('table', 'index') AND name NOT LIKE 'sqlite%' ORDER BY type DESC"
        )
        for kind, name, statement in definitions.fetchall():
            self.database.execute(statement)
            if kind == "table" and name != "messages":
                self._copy_table(name)

    def _copy_table(self, name: str) -> None:
        quoted = '"' + name.replace('"', '""') + '"'
        try:
            rows = self.source.database.execute(f"SELECT * FROM {quoted}").fetchall()
        except UNREADABLE:
            self.source.damage(f"its table {name} is unreadable")
            return
        for row in rows:
            self.database.execute(f"INSERT INTO {quoted} VALUES ({','.join('?' * len(row))})", row)

    def add(self, topic: Topic) -> None:
        if topic in self.source.topics:
            self.ids[topic] = topic.id
            return
        fields = self.source.topic_rows[topic.id]
        changes = {
            "id": None,
            "name": topic.name,
            "type": topic.type,
            "type_description_hash": topic.type_hash,
        }
        row = [changes.get(column, value) for column, value in fields.items()]
        added = self.database.execute(f"INSERT INTO topics VALUES ({','.join('?' * len(row))})", row)
        self.ids[topic] = added.lastrowid or 0
        if topic.definition and self.database.execute("PRAGMA table_info(message_definitions)").fetchall():
            self.database.execute(
                "INSERT INTO message_definitions "
                "(topic_type, encoding, encoded_message_definition, type_description_hash) "
                "SELECT :type, 'ros2msg', :text, :hash "
                "WHERE :type NOT IN (SELECT topic_type FROM message_definitions)",
                {"type": topic.type, "text": topic.definition.text, "hash": topic.type_hash},
            )

    def write(self, message: Message) -> None:
        self.database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) VALUES (?, ?, ?)",
            (self.ids[message.topic], message.time, message.data),
        )

    def finish(self, description: str) -> None:
        if self.source.description:
            self.database.execute("UPDATE metadata SET metadata = ?", (description,))
        self.database.commit()

    def close(self) -> None:
        self.database.close()
