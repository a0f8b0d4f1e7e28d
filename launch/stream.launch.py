"""ros2 launch uw_enhance_ros stream.launch.py source:=udp://0.0.0.0:5600"""

from uw_enhance_ros.ros.parameters import Rule
from uw_enhance_ros.ros.play.launching import describe_stream


def generate_launch_description():
    return describe_stream(Rule("source", "", "A camera's udp://, rtp:// or rtsp:// address"))
