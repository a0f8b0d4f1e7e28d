"""ros2 launch uw_enhance_ros enhance.launch.py image:=/cam/image_raw model:=dembff"""

from uw_enhance_ros.ros.enhance.launching import ENHANCE_NODE


def generate_launch_description():
    return ENHANCE_NODE.describe()
