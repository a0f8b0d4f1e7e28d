"""An example to copy: two independent cameras, each with a node of its own."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description import LaunchDescription


def generate_launch_description():
    enhance = str(Path(get_package_share_directory("uw_enhance_ros"), "launch", "enhance.launch.py"))
    cameras = [
        # /down/color/image_raw -> /down/enhanced/image
        {"namespace": "/down", "image": "/down/color/image_raw", "name": "survey", "strength": "0.5"},
        # /front/image_raw -> /front/enhanced/image
        {"namespace": "/front", "respawn": "true"},
    ]
    return LaunchDescription(
        [IncludeLaunchDescription(enhance, launch_arguments=camera.items()) for camera in cameras]
    )
