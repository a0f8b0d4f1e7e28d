"""Devices and threads, without importing torch where it is not needed: it takes seconds and 200 MB."""

import ctypes
import os
import re
import sys

import cv2

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.libraries import require


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def choose_device(name: str) -> str:
    """`cpu` or `cuda:N`."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d{1,2})?", str(name)):
        raise EnhanceError(f"unknown device {name!r}: choose auto, cpu, cuda or cuda:N")
    if name == "cpu" or (name == "auto" and not _has_cuda_driver()):
        return "cpu"
    require("torch")
    import torch

    # device_count alone also counts a GPU whose driver is too old for this torch.
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name == "auto" and not count:
        return "cpu"
    index = int(str(name).partition(":")[2] or 0)
    if index >= count:
        raise EnhanceError(
            f"device {name} is absent: torch {torch.__version__} sees {count} CUDA devices. Use auto or cpu"
        )
    return f"cuda:{index}"


def default_threads() -> int:
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 2, 4)


def set_process_threads(threads: int) -> None:
    """OpenCV's thread count, and torch's if it has been loaded."""
    cv2.setNumThreads(threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)


def release_device_memory() -> None:
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
