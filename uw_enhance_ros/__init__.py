"""Live underwater image enhancement. Importing this package loads neither ROS nor torch."""

import os
from typing import TYPE_CHECKING

from uw_enhance_ros.errors import EnhanceError

if TYPE_CHECKING:
    from uw_enhance_ros.pipeline.enhancer import Enhancer

__all__ = ["EnhanceError", "Enhancer"]
__version__: str

# ONNX Runtime otherwise reports to Microsoft and stores a device id. Only this, before its import, stops it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> object:
    # Numba and ONNX Runtime are slow to import, and `uw-enhance --help` and the metrics need neither.
    if name == "Enhancer":
        from uw_enhance_ros.pipeline.enhancer import Enhancer

        return Enhancer
    if name == "__version__":  # package.xml states it, and setup.py copies it from there.
        from importlib.metadata import version

        return version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
