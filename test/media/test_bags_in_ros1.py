"""ROS 1's own rosbag and cv_bridge, as Debian packages them for its Python, read what we write."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from rosbags import rosbag1

from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.messages.raw import LAYOUTS

pytestmark = pytest.mark.slow

READ = """
import json, sys
import cv_bridge, numpy, rosbag

bridge, pictures, counts = cv_bridge.CvBridge(), {}, {}
with rosbag.Bag(sys.argv[1]) as bag:
    for topic, message, _ in bag.read_messages():
        counts[topic] = counts.get(topic, 0) + 1
        if message._type == "sensor_msgs/Image":
            pictures[topic] = bridge.imgmsg_to_cv2(message, "rgb8")
        elif message._type == "sensor_msgs/CompressedImage":
            pictures[topic] = bridge.compressed_imgmsg_to_cv2(message, "rgb8")
    print(json.dumps([bag.get_compression_info().compression, counts]))
numpy.savez(sys.argv[2], **pictures)
"""


def debian_python(*arguments):
    return subprocess.run(
        ["/usr/bin/python3", "-I", "-c", *arguments], capture_output=True, text=True, env={}
    )


@pytest.fixture(scope="module")
def read_in_ros():
    """Gives a bag's compression, and each topic's count and last picture."""
    if not Path("/usr/bin/python3").exists() or debian_python("import cv_bridge, rosbag, roslz4").returncode:
        pytest.skip("needs Debian's python3-rosbag, python3-roslz4 and python3-cv-bridge")

    def read(path):
        done = debian_python(READ, path, path.with_suffix(".npz"))
        assert done.returncode == 0, done.stderr
        with np.load(path.with_suffix(".npz")) as pictures:
            return *json.loads(done.stdout), dict(pictures)

    return read


@pytest.fixture(scope="module")
def ros1(bags_of):
    return bags_of("ros1")


def write(ros1, path, records, compression="none"):
    """With the true definitions, from which rosbag makes its classes."""
    writer = rosbag1.Writer(path)
    if compression != "none":
        writer.set_compression(writer.CompressionFormat[compression.upper()])
    with writer:
        types = {topic: kind for topic, kind, _, _ in records}
        connections = {name: writer.add_connection(name, types[name], typestore=ros1.store) for name in types}
        for topic, _, time, data in records:
            writer.write(connections[topic], time, data)
    return path


@pytest.mark.parametrize("compression", ["none", "bz2", "lz4"])
def test_ros_reads_our_bags(compression, ros1, read_in_ros, run, scene, tmp_path):
    records = [
        record
        for index in range(4)
        for record in (
            ros1.image("/cam/image_raw", index, scene(index, 320, 240)),  # chunks of several LZ4 blocks
            ros1.info("/cam/camera_info", index),
            ros1.compressed("/down/image_raw/compressed", index, "png"),
        )
    ]
    run(write(ros1, tmp_path / "dive.bag", records, compression), tmp_path / "out.bag")
    stated, counts, pictures = read_in_ros(tmp_path / "out.bag")
    assert (stated, list(counts.values())) == (compression, [4] * 6)
    np.testing.assert_array_equal(pictures["/cam/enhanced/image"], 255 - scene(3, 320, 240))
    np.testing.assert_array_equal(pictures["/down/enhanced/image/compressed"], 255 - scene(3))


def test_ros_reads_the_frames_of_a_video_camera(ros1, read_in_ros, run, video_camera, tmp_path):
    records = ros1.video("/cam/image_raw/ffmpeg", video_camera.packets("h264"), "FFMPEGPacket")
    run(write(ros1, tmp_path / "dive.bag", records), tmp_path / "out.bag")
    _, counts, pictures = read_in_ros(tmp_path / "out.bag")
    assert counts == {"/cam/image_raw/ffmpeg": 20, "/cam/enhanced/image/compressed": 20}
    assert video_camera.place_of(255 - pictures["/cam/enhanced/image/compressed"]) == 19


def test_cv_bridge_sees_the_same_pictures(ros1, read_in_ros, tmp_path):
    random = np.random.default_rng(0)
    records = []
    for encoding, layout in LAYOUTS.items():
        if encoding.startswith(("rgb", "bgr", "mono", "bayer")) or encoding == "yuv422":  # all that it knows
            rows = random.integers(0, 256, (12, 16 * layout.channels * layout.sample_bytes), np.uint8)
            for big in range(layout.sample_bytes):  # without padding: its Python side ignores `step`
                records.append(
                    ros1.image(f"/{encoding}_{big}", 0, rows, encoding, width=16, is_bigendian=big)
                )
    source = write(ros1, tmp_path / "all.bag", records)
    theirs = read_in_ros(source)[2]
    ours = {camera.name: next(camera.frames()).rgb for camera in open_cameras(source, bit_depth=16)}
    assert len(ours) == len(theirs) == 28
    for topic, rgb in ours.items():
        # 16 bits are scaled before a mosaic is interpolated here, and after it there.
        assert np.abs(rgb.astype(int) - theirs[topic]).max() <= (
            topic.startswith("/bayer") and "16" in topic
        ), topic
