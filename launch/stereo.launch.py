"""ros2 launch uw_enhance_ros stereo.launch.py left:=/stereo/left/image_raw right:=/stereo/right/image_raw"""

from uw_enhance_ros.ros.enhance.launching import describe
from uw_enhance_ros.ros.enhance.settings import StereoSettings


def generate_launch_description():
    topics = {
        "left": "left/image_raw",
        "right": "right/image_raw",
        "left_output": "left/enhanced/image",
        "right_output": "right/enhanced/image",
    }
    return describe("stereo_node", topics, StereoSettings)
