"""Each name is remapped once, however the rules overlap."""

import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from sensor_msgs.msg import CameraInfo, CompressedImage

pytestmark = pytest.mark.slow


def start(spawn, executable, *rules):
    arguments = [word for rule in rules for word in ("-r", rule)]
    return spawn("-m", f"uw_enhance_ros.ros.{executable}", "--ros-args", *arguments)


def test_a_node_slipped_in_and_one_chained_to_it(spawn, attach, peer):
    slipped = start(
        spawn,
        "enhance_node",
        *("__ns:=/in", "image_raw:=/in/image_orig", "enhanced/image:=/in/image_raw"),
        *("image_raw/compressed:=/in/image_orig/compressed", "camera_info:=/in/orig_info"),
    )
    chained = start(
        spawn,
        "enhance_node",
        *("__ns:=/in", "__node:=second", "image_raw:=/in/enhanced/image", "enhanced/image:=/out/foxglove"),
    )
    node = attach(slipped, "/in/enhance_node")
    camera, driver = node.camera("/in/image_orig"), node.camera("/in/orig_info", CameraInfo)
    images = node.listen("/in/image_raw")

    def frame_with_info():
        image = node.frame()
        driver.publish(CameraInfo(header=image.header))
        return image

    node.exchange(camera, images)
    node.exchange(camera, node.listen("/in/image_raw/compressed", CompressedImage))
    node.exchange(camera, node.listen("/in/camera_info", CameraInfo), frame_with_info)
    assert len({image.header.stamp.nanosec for image in images}) == len(images)
    for topic in "image_orig", "orig_info":
        assert peer.count_publishers(f"/in/{topic}") == 1

    second = attach(chained, "/in/second")
    second.exchange(second.camera("/in/enhanced/image"), second.listen("/out/foxglove"))
    assert peer.count_subscribers("/out/foxglove") == 1
    assert (slipped.stop(), chained.stop()) == (0, 0)


@pytest.mark.parametrize(
    ("executable", "rules"),
    [
        ("enhance_node", ["enhanced/image:=/image_raw"]),
        ("enhance_node", ["enhanced/image/compressed:=/image_raw/compressed"]),
        ("stereo_node", ["left/enhanced/image:=/right/image_raw"]),
    ],
)
def test_a_real_loop_is_refused(spawn, executable, rules):
    process = start(spawn, executable, *rules)
    assert process.wait() == 1
    assert "is both the input and the output" in process.log
