import pytest

pytest.importorskip("rclpy", reason="these tests need ROS 2")

from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from uw_enhance_ros.ros.enhance.outputs import InfoRelay


def test_an_info_that_trails_its_image_is_waited_for():
    published = []
    relay = InfoRelay(published.append)
    for second in (1, 2, 3):
        relay.accompany(Time(sec=second))
        relay.receive(CameraInfo(header=Header(stamp=Time(sec=second)), width=second))
    relay.receive(CameraInfo(header=Header(stamp=Time(sec=4))))  # its image was dropped
    assert [(info.header.stamp.sec, info.width) for info in published] == [(1, 1), (2, 2), (3, 3)]
