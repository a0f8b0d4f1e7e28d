"""ros2 launch uw_enhance_ros enhance.launch.py image:=/cam/image_raw model:=dembff"""

from uw_enhance_ros.ros.enhance.launching import describe
from uw_enhance_ros.ros.enhance.settings import Settings


def generate_launch_description():
    return describe("enhance_node", {"image": "image_raw", "output": "enhanced/image"}, Settings)
