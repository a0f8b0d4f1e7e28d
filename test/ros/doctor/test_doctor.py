import sys

import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage

# Where torch does not matter it is hidden, which also saves seconds.
WITHOUT_TORCH = "import sys; sys.modules['torch'] = None; from uw_enhance_ros.cli.main import main; main()"


def test_a_healthy_set_up_and_its_camera_are_described(spawn, attach, wait_for):
    process = spawn("-m", "uw_enhance_ros", "doctor", "/patient/image_raw", "--seconds", "2")
    rig = attach(process, "")
    camera = rig.camera("/patient/image_raw", reliability=ReliabilityPolicy.BEST_EFFORT)
    wait_for(lambda: camera.publish(rig.frame()) or process.popen.poll() is not None)
    assert process.wait() == 0, process.log
    for words in (
        sys.executable,
        "torch",
        "dembff runs on",
        "DDS profile",
        "best effort",
        "64x48 'rgb8'",
        " Hz",
    ):
        assert words in process.log


def test_each_fault_comes_with_its_fix(spawn, attach):
    process = spawn("-c", WITHOUT_TORCH, "doctor", "/packed/image_raw")
    attach(process, "").camera("/packed/image_raw/compressed", CompressedImage)
    assert process.wait() == 1
    lines = process.log.splitlines()
    fixes = [lines[number + 1] for number, line in enumerate(lines) if line.startswith("FAULT")]
    assert len(fixes) == 2, process.log
    assert "pip install torch" in fixes[0]
    assert "image_transport:=compressed" in fixes[1]


def test_an_impossible_topic_is_one_error(spawn):
    process = spawn("-c", WITHOUT_TORCH, "doctor", "/not a topic")
    assert process.wait() == 1
    assert "error: '/not a topic' is not a valid topic name" in process.log
    assert "Traceback" not in process.log
