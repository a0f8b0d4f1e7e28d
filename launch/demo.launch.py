"""ros2 launch uw_enhance_ros demo.launch.py [source:=dive.mp4]"""

from uw_enhance_ros.ros.parameters import Rule
from uw_enhance_ros.ros.play.launching import describe_playback


def generate_launch_description():
    source = Rule("source", "", "A video, a folder or a bag; empty for the simulated dive")
    return describe_playback(source, bag=False)
