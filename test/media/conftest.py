"""Recordings to test on. Bags follow rosbag2's Humble and Jazzy sources, and are read back with rosbags."""

import runpy
import sqlite3
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
import yaml
import zstandard
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from uw_enhance_ros.convert.job import Job
from uw_enhance_ros.convert.run import convert

START = 1_700_000_000_123_456_789
PERIOD = 100_000_000
FOREVER = {"sec": 9223372036, "nsec": 854775807}
DURATIONS = {"deadline": FOREVER, "lifespan": FOREVER, "liveliness_lease_duration": FOREVER}
POLICIES = ("history", "reliability", "durability", "liveliness")
STYLES = ["humble-sqlite3", "humble-mcap", "jazzy-sqlite3", "jazzy-mcap", "ros1"]
PING = "acme_msgs/msg/Ping"  # a type that nothing knows
VIDEO_TYPES = {
    "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp, string frame_id, uint8[] data, "
    "string format",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header, int32 width, int32 height, "
    "string encoding, uint64 pts, uint8 flags, bool is_bigendian, uint8[] data",
}


class Negative:
    """An enhancer whose result is easy to predict."""

    def __init__(self):
        self.stamps = []
        self.pairs = []

    def __call__(self, rgb):
        return ~rgb

    def stream(self, *, smoothing):
        stamps = []
        self.stamps.append(stamps)

        def enhance(rgb, stamp):
            stamps.append(stamp)
            return ~rgb

        def pair(left, right, stamp):
            self.pairs.append((left, right))
            return enhance(left, stamp), ~right

        enhance.pair, enhance.eyes_agree = pair, True
        return enhance


def make_scene(index=0, width=48, height=32):
    """A smooth picture in which each channel, each corner and each frame differs."""
    across, down = np.meshgrid(np.linspace(20, 120, width), np.linspace(90, 220, height))
    return np.dstack([across, down, np.full_like(down, 40 + 7 * index % 200)]).astype(np.uint8)


class Bags:
    """A bag's content is a list of (topic, type, time, bytes)."""

    def __init__(self, style):
        self.style = style
        self.ros1 = style == "ros1"
        self.store = get_typestore(Stores.ROS1_NOETIC if self.ros1 else Stores.ROS2_HUMBLE)
        for name, fields in VIDEO_TYPES.items():
            self.store.register(get_types_from_msg(fields.replace(", ", "\n"), name))
        self.storage = "mcap" if style.endswith("mcap") else "sqlite3"
        self.jazzy = style.startswith("jazzy")
        self.suffix = ".bag" if self.ros1 else ""

    def record(self, topic, kind, index, stamp=None, **fields):
        types, taken = self.store.types, START + index * PERIOD
        stamp = taken if stamp is None else stamp
        time = types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
        header = types["std_msgs/msg/Header"](*[index] * self.ros1, time, "optical")
        kind = next((name for name in VIDEO_TYPES if name.endswith(kind)), f"sensor_msgs/msg/{kind}")
        start = (time, "optical") if kind.endswith("Video") else (header,)
        write = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        return topic, kind, taken + 5_000_000, bytes(write(types[kind](*start, **fields), kind))

    def image(self, topic, index, pixels=None, encoding="rgb8", **changes):
        pixels = make_scene(index) if pixels is None else pixels
        size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": pixels[0].nbytes}
        data = np.frombuffer(pixels.tobytes(), np.uint8)
        return self.record(
            topic, "Image", index, encoding=encoding, data=data, **size | {"is_bigendian": 0} | changes
        )

    def video(self, topic, packets, form="CompressedVideo", codec="h264"):
        """Each packet has its frame's stamp, and is recorded in the order of sending."""
        records = []
        for sent, (place, packet) in enumerate(packets):
            data = np.frombuffer(packet, np.uint8)
            fields = {
                "CompressedImage": {"format": codec},
                "CompressedVideo": {"format": codec},
                "FFMPEGPacket": {"width": 64, "height": 48, "encoding": codec.replace("h", "libx")}
                | {"pts": place, "flags": 0, "is_bigendian": False},
            }[form]
            _, kind, _, content = self.record(topic, form, place, data=data, **fields)
            records.append((topic, kind, START + sent * PERIOD + 5_000_000, content))
        return records

    def compressed(self, topic, index, codec="jpeg"):
        data = cv2.imencode(f".{codec}", make_scene(index)[..., ::-1])[1].ravel()
        text = f"bgr8; {codec} compressed bgr8"
        return self.record(topic, "CompressedImage", index, format=text, data=data)

    def info(self, topic, index, baseline=0):
        sizes = {"d": 5, "k": 9, "r": 9, "p": 12}
        arrays = {
            key.upper() if self.ros1 else key: np.full(size, 500.0 + index) for key, size in sizes.items()
        }
        arrays["P" if self.ros1 else "p"][3] = baseline
        roi = self.store.types["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False)
        others = {"height": 32, "width": 48, "distortion_model": "plumb_bob", "binning_x": 0, "binning_y": 0}
        return self.record(topic, "CameraInfo", index, roi=roi, **others, **arrays)

    def dive(self, frames=8):
        return [
            record
            for index in range(frames)
            for record in (
                self.image("/cam/image_raw", index),
                self.info("/cam/camera_info", index),
                self.image("/cam/depth/image_raw", index, np.full((4, 4), 900, np.uint16), "16UC1"),
                ("/sonar", PING, START + index * PERIOD + 9_000_000, bytes([0, 1, 0, 0, index])),
            )
        ]

    def write(self, path, records, *, parts=1, mode="", chunks="NONE", chunk_size=12_000):
        path = path.with_name(path.name + self.suffix)
        types = {topic: kind for topic, kind, _, _ in records}
        if self.ros1:
            self._write_ros1(path, types, records, chunks, chunk_size)
            return path
        path.mkdir()
        if mode == "MESSAGE":
            records = [(*record[:3], zstandard.compress(record[3])) for record in records]
        names = [f"dive_{part}.{'mcap' if self.storage == 'mcap' else 'db3'}" for part in range(parts)]
        listed = [name + ".zstd" * (mode == "FILE") for name in names]
        metadata = self._metadata(types, records, listed, mode)
        for part, name in enumerate(names):
            share = records[len(records) * part // parts : len(records) * (part + 1) // parts]
            if self.storage == "mcap":
                self._write_mcap(path / name, types, share, metadata, chunks, chunk_size)
            else:
                self._write_sqlite(path / name, types, share, metadata)
            if mode == "FILE":
                (path / listed[part]).write_bytes(zstandard.compress((path / name).read_bytes()))
                (path / name).unlink()
        (path / "metadata.yaml").write_text(yaml.safe_dump({"rosbag2_bagfile_information": metadata}))
        return path

    @property
    def qos(self):
        values = ("unknown", "best_effort", "volatile", "automatic") if self.jazzy else (3, 2, 2, 1)
        policies = dict(zip(POLICIES, values, strict=True))
        durations = {key: dict(value) for key, value in DURATIONS.items()}
        return yaml.safe_dump([policies | durations | {"depth": 0, "avoid_ros_namespace_conventions": False}])

    def _metadata(self, types, records, names, mode):
        def fields(topic, kind):
            common = {"name": topic, "type": kind, "serialization_format": "cdr"}
            if self.jazzy:
                return common | {
                    "offered_qos_profiles": yaml.safe_load(self.qos),
                    "type_description_hash": "RIHS01_ab",
                }
            return common | {"offered_qos_profiles": self.qos}

        return {
            "version": 9 if self.jazzy else 5,
            "storage_identifier": self.storage,
            "duration": {"nanoseconds": records[-1][2] - records[0][2]},
            "starting_time": {"nanoseconds_since_epoch": records[0][2]},
            "message_count": len(records),
            "topics_with_message_count": [
                {
                    "topic_metadata": fields(topic, kind),
                    "message_count": sum(each[0] == topic for each in records),
                }
                for topic, kind in types.items()
            ],
            "compression_format": "zstd" if mode else "",
            "compression_mode": mode,
            "relative_file_paths": names,
            "files": [],
        } | ({"custom_data": {"site": "reef"}, "ros_distro": "jazzy"} if self.jazzy else {})

    def _write_sqlite(self, path, types, records, metadata):
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(f"""
                PRAGMA synchronous = OFF;
                CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
                CREATE TABLE metadata(id INTEGER PRIMARY KEY, metadata_version INTEGER NOT NULL,
                    metadata TEXT NOT NULL);
                CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
                    serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL
                    {", type_description_hash TEXT NOT NULL" * self.jazzy});
                CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL,
                    timestamp INTEGER NOT NULL, data BLOB NOT NULL);
                CREATE INDEX timestamp_idx ON messages (timestamp ASC);
            """)
            schema = (4, "jazzy") if self.jazzy else (3, "humble")
            database.execute("INSERT INTO schema VALUES (?, ?)", schema)
            if self.jazzy:
                database.execute(
                    "CREATE TABLE message_definitions(id INTEGER PRIMARY KEY, topic_type TEXT NOT NULL, "
                    "encoding TEXT NOT NULL, encoded_message_definition TEXT NOT NULL, "
                    "type_description_hash TEXT NOT NULL)"
                )
                definition = (1, PING, "ros2msg", "uint8 n", "")
                database.execute("INSERT INTO message_definitions VALUES (?, ?, ?, ?, ?)", definition)
                database.execute("INSERT INTO metadata VALUES (1, 9, ?)", (yaml.safe_dump(metadata),))
            ids = {topic: number for number, topic in enumerate(types, 1)}
            for topic, kind in types.items():
                row = (ids[topic], topic, kind, "cdr", self.qos, *["RIHS01_ab"] * self.jazzy)
                database.execute(f"INSERT INTO topics VALUES ({','.join('?' * len(row))})", row)
            rows = [(ids[topic], time, data) for topic, _, time, data in records]
            database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)

    def _write_mcap(self, path, types, records, metadata, chunks, chunk_size):
        writer = McapWriter(str(path), chunk_size, CompressionType[chunks])
        writer.start("ros2")
        schemas = {kind: writer.register_schema(kind, "ros2msg", b"uint8 n") for kind in types.values()}
        extra = {"offered_qos_profiles": self.qos} | ({"topic_type_hash": "RIHS01_ab"} if self.jazzy else {})
        channels = {name: writer.register_channel(name, "cdr", schemas[types[name]], extra) for name in types}
        if self.jazzy:
            writer.add_metadata("rosbag2", {"serialized_metadata": yaml.safe_dump(metadata)})
        for sequence, (topic, _, time, data) in enumerate(records):
            writer.add_message(channels[topic], time, data, time - 77, sequence)
        writer.add_attachment(1, 2, "calibration.txt", "text/plain", b"f=500")
        writer.finish()

    def _write_ros1(self, path, types, records, chunks, chunk_size):
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = chunk_size
        if chunks != "NONE":
            writer.set_compression(writer.CompressionFormat[chunks])
        with writer:
            fields = {"msgdef": "uint8 n", "md5sum": "ab", "callerid": "/driver", "latching": 1}
            connections = {topic: writer.add_connection(topic, types[topic], **fields) for topic in types}
            for topic, _, time, data in records:
                writer.write(connections[topic], time, data)

    def reader(self, path):
        return (rosbag1 if self.ros1 else rosbag2).Reader(path)

    def read(self, path):
        with self.reader(path) as reader:
            return [(each.topic, each.msgtype, time, bytes(data)) for each, time, data in reader.messages()]

    def messages(self, path, topic):
        read = self.store.deserialize_ros1 if self.ros1 else self.store.deserialize_cdr
        return [read(data, kind) for name, kind, _, data in self.read(path) if name == topic]


@pytest.fixture(scope="session")
def scene():
    return make_scene


@pytest.fixture(scope="session")
def bags_of():
    return Bags


@pytest.fixture(scope="session", params=STYLES)
def bags(request):
    return Bags(request.param)


@pytest.fixture(scope="session")
def jazzy():
    return Bags("jazzy-mcap")


@pytest.fixture(scope="session")
def video_camera():
    return runpy.run_path(str(Path(__file__).parents[1] / "messages/conftest.py"))["VideoCamera"]


@pytest.fixture
def negative():
    return Negative()


@pytest.fixture(scope="session")
def run():
    def run(source, output, enhancer=None, **options):
        job = Job(source, output, **options)
        convert(job, enhancer or Negative())
        return job

    return run


@pytest.fixture(scope="session")
def make_video():
    def make_video(
        path, milliseconds=range(0, 400, 40), *, size=(48, 32), audio=None, turn=None, options=None
    ):
        with av.open(str(path), "w", options=options or {}) as container:
            video = container.add_stream("libx264", 25, {"crf": "10", "preset": "veryfast"})
            video.width, video.height = size
            video.pix_fmt = "yuv444p" if size[0] % 2 else "yuv420p"
            if path.suffix != ".avi":
                video.codec_context.time_base = Fraction(1, 1000)
            if turn:
                video.set_display_rotation(*turn)
            sound = container.add_stream(audio, 8000, layout="mono") if audio else None
            container.metadata["title"] = "Récif"
            for index, time in enumerate(milliseconds):
                frame = av.VideoFrame.from_ndarray(make_scene(index, *size), "rgb24")
                frame.pts, frame.time_base = time, Fraction(1, 1000)
                container.mux(video.encode(frame))
            container.mux(video.encode(None))
            if sound:
                tone = np.sin(np.arange(8 * milliseconds[-1], dtype=np.float32) / 3)[None]
                frame = av.AudioFrame.from_ndarray(tone, "fltp", "mono")
                frame.sample_rate, frame.pts = 8000, 0
                container.mux(sound.encode(frame) + sound.encode(None))
        return path

    return make_video
