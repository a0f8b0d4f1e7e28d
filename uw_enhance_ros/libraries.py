"""Importing other people's libraries, with one message that names the interpreter and the fix."""

import importlib
import sys
from types import ModuleType

from uw_enhance_ros.errors import EnhanceError, one_line

ROS_MODULES = ("rclpy", "sensor_msgs.msg", "diagnostic_msgs.msg")
#: What every model needs on every device. The pipeline asks for torch and ONNX Runtime when it uses them.
MODEL_MODULES = ("numpy", "cv2", "safetensors", "numba")
#: Each requirement by its name in pip, and a module whose import shows that it works.
REQUIREMENTS = {
    "numpy": "numpy",
    "opencv-python-headless": "cv2",
    "safetensors": "safetensors",
    "numba": "numba",
    "torch": "torch",
    "onnx": "onnx",
    "onnxruntime": "onnxruntime",
    "pillow": "PIL.Image",
    "tifffile": "tifffile",
    "imagecodecs": "imagecodecs",
    "av": "av",
    "rosbags": "rosbags.highlevel",
    "mcap": "mcap.reader",
    "lz4": "lz4.frame",
    "zstandard": "zstandard",
    "pyyaml": "yaml",
    "jinja2": "jinja2",
    "rich": "rich.console",
    "typer": "typer",
}


def load(module: str) -> ModuleType:
    """Import a library as the package does."""
    if module == "numba":
        importlib.import_module("uw_enhance_ros.jit")
    return importlib.import_module(module)


def install_advice(module: str) -> str:
    if module in ROS_MODULES:
        return (
            "run `source /opt/ros/<distro>/setup.bash` and use that ROS's Python version, "
            "or without ROS run `pip install '.[standalone]'` in the checkout"
        )
    top = module.partition(".")[0]
    package = next((name for name, probe in REQUIREMENTS.items() if probe.partition(".")[0] == top), top)
    return (
        f"install it with `{sys.executable} -m pip install {package}`, adding "
        "--force-reinstall --no-deps if it is there but damaged. If it is in a virtual environment, activate "
        "that and rebuild with `python -m colcon build`: a node runs the Python that built it"
    )


def explain(module: str, error: Exception) -> str:
    return f"{sys.executable} cannot import {module} ({one_line(error)}). Fix: {install_advice(module)}"


def require(*modules: str) -> None:
    """Import each module.

    Raises:
        EnhanceError: if one is absent or broken.
    """
    for module in modules:
        try:
            load(module)
        except Exception as error:  # Libraries that do not suit each other raise anything.
            raise EnhanceError(explain(module, error)) from error
