"""What rosbags_internals.py assumes. If one of these fails after an upgrade, that file needs changing."""

import re
from io import BytesIO
from pathlib import Path

from rosbags.rosbag1 import Reader

import uw_enhance_ros
from uw_enhance_ros.media.bags import rosbags_internals as internals


def test_records_are_parsed_as_we_expect(tmp_path):
    with internals.Ros1Writer(tmp_path / "empty.bag"):
        pass
    file = BytesIO((tmp_path / "empty.bag").read_bytes().removeprefix(b"#ROSBAG V2.0\n"))
    header = internals.Header.read(file)
    assert header.get_uint8("op") == internals.RecordType.BAGHEADER
    assert (header.get_uint32("conn_count"), header.get_uint64("index_pos")) == (0, len(file.getvalue()) + 13)
    assert internals.read_uint32(file) == len(file.read())
    assert internals.normalize_msgtype("sensor_msgs/Image") == "sensor_msgs/msg/Image"


def test_the_writer_forgets_written_messages_and_still_indexes_them(tmp_path):
    with internals.Ros1Writer(tmp_path / "dive.bag") as writer:
        writer.chunk_threshold = 200
        connection = writer.add_connection("/n", "std_msgs/msg/UInt8", msgdef="uint8 data", md5sum="ab")
        for number in range(50):
            writer.write(connection, number + 1, bytes([number]))
    written = [entries for chunk in writer.chunks for entries in chunk.connections.values()]
    assert len(written) > 5
    assert all(isinstance(entries, range) for entries in written)
    with Reader(tmp_path / "dive.bag") as reader:
        assert [data[0] for _, _, data in reader.messages()] == list(range(50))


def test_no_other_file_reaches_into_rosbags():
    documented = {"rosbags.interfaces", "rosbags.rosbag1", "rosbags.serde", "rosbags.typesys"}
    reaching = {
        path.name
        for path in Path(uw_enhance_ros.__file__).parent.rglob("*.py")
        if set(re.findall(r"(?m)^ *(?:from|import) (rosbags[\w.]*)", path.read_text())) - documented
    }
    assert reaching == {"rosbags_internals.py"}
