"""ros2 launch uw_enhance_ros stereo.launch.py left:=/stereo/left/image_raw right:=/stereo/right/image_raw"""

from uw_enhance_ros.ros.enhance.launching import STEREO_NODE


def generate_launch_description():
    return STEREO_NODE.describe()
