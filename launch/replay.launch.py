"""ros2 launch uw_enhance_ros replay.launch.py bag:=dive_bag"""

from uw_enhance_ros.ros.parameters import Rule
from uw_enhance_ros.ros.play.launching import describe_playback


def generate_launch_description():
    return describe_playback(Rule("bag", "", "A ROS 2 or ROS 1 bag, played on its own time"), bag=True)
