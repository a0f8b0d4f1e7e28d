import array
import sys
from concurrent.futures import ThreadPoolExecutor

import av
import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage

from uw_enhance_ros.ros.doctor.examine import examine_ros
from uw_enhance_ros.ros.doctor.samples import write_video

pytestmark = pytest.mark.slow


def test_a_healthy_set_up_and_its_camera_are_described(spawn, attach, wait_for):
    process = spawn("-m", "uw_enhance_ros", "doctor", "/patient/image_raw", "--seconds", "2")
    rig = attach(process, "")
    camera = rig.camera("/patient/image_raw", reliability=ReliabilityPolicy.BEST_EFFORT)
    wait_for(lambda: camera.publish(rig.frame()) or process.popen.poll() is not None)
    assert process.wait() == 0, process.log
    work = [f"a {suffix} file was decoded, enhanced, encoded" for suffix in (".jpg", ".mp4", ".mcap")]
    camera = ["best effort", "64x48 'rgb8'", " Hz"]
    for words in (sys.executable, "torch", "dembff runs on", *work, "DDS profile", *camera):
        assert words in process.log


def test_a_camera_that_is_only_compressed_comes_with_its_fix(peer):
    publisher = peer.create_publisher(CompressedImage, "/packed/image_raw/compressed", 1)
    (fix,) = [finding.fix for finding in examine_ros("/packed/image_raw", seconds=1) if finding.fix]
    peer.destroy_publisher(publisher)
    assert "image_transport:=compressed" in fix


def test_an_impossible_topic_is_named(ros_environment):
    *_, last = examine_ros("/not a topic", seconds=1)
    assert last.fix and "'/not a topic' is not a valid topic name" in last.text


def test_a_video_camera_is_described(peer, wait_for, tmp_path):
    write_video(tmp_path / "camera.h264")
    with av.open(tmp_path / "camera.h264") as video:
        key_frame = CompressedImage(format="h264", data=array.array("B", bytes(next(video.demux()))))
    publisher = peer.create_publisher(CompressedImage, "/film/image_raw/compressed", 10)
    with ThreadPoolExecutor() as pool:
        findings = pool.submit(list, examine_ros("/film/image_raw/compressed", seconds=1))
        wait_for(lambda: publisher.publish(key_frame) or findings.done())
    peer.destroy_publisher(publisher)
    assert ("encoding", "160x120 'h264', which comes out as bgr8", "") in findings.result()
