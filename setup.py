"""Builds with colcon and with pip. The version, maintainer and licence are read from package.xml."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "uw_enhance_ros"
SOURCE = Path(__file__).resolve().parent  # `colcon build --symlink-install` runs a link to this file
manifest = ElementTree.parse(SOURCE / "package.xml").getroot()
requirements = [line for line in (SOURCE / "requirements.txt").read_text().splitlines() if line[:1].isalpha()]


def files(pattern: str) -> list[str]:
    return sorted(str(path) for path in Path().glob(pattern))


setup(
    name=NAME,
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    license=manifest.findtext("license"),
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "weights/*.*", "templates/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files("launch/*.launch.py")),
        (f"share/{NAME}/config", files("config/*.*")),
    ],
    zip_safe=False,
    install_requires=[*requirements, "opencv-python-headless>=4.5"],
    extras_require={
        # Third-party builds of ROS 2 Jazzy for Linux x86_64, for machines that have no ROS.
        "standalone": [
            "ros-jazzy-diagnostic-msgs",
            "ros-jazzy-lifecycle-msgs",
            "ros-jazzy-rclpy[fastrtps]",
            "ros-jazzy-rosgraph-msgs",
            "ros-jazzy-sensor-msgs",
        ],
        "train": ["huggingface_hub", "lightning>=2.6", "pydantic>=2.5", "ruamel.yaml", "tensorboard"],
        "dev": ["hypothesis", "import-linter>=2.18", "mypy", "pytest", "ruff", "scikit-image", "uv"],
    },
    entry_points={
        "console_scripts": [
            f"uw-enhance = {NAME}.__main__:main",
            f"enhance_node = {NAME}.ros.enhance_node:main",
            f"stereo_node = {NAME}.ros.stereo_node:main",
            f"play_node = {NAME}.ros.play_node:main",
        ]
    },
)
