"""What is wrong with this set-up. It has to run where libraries are missing, so it imports them late."""

import os
import platform
import sys
from collections.abc import Iterator

from uw_enhance_ros import __version__
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.libraries import MODEL_MODULES, ROS_MODULES, install_advice, require
from uw_enhance_ros.ros.dds import choose_profile, driver_setting
from uw_enhance_ros.ros.doctor.finding import Finding


def examine(topic: str | None, device: str, seconds: float) -> Iterator[Finding]:
    yield Finding("python", f"{sys.executable} ({platform.python_version()}), uw_enhance_ros {__version__}")
    missing = set()
    for module in (*MODEL_MODULES, *ROS_MODULES):
        try:
            require(module)
        except EnhanceError as error:
            missing.add(module)
            yield Finding(module, str(error), install_advice(module))
            continue
        if module in MODEL_MODULES:
            yield Finding(module, sys.modules[module].__version__)
    if not missing & {*MODEL_MODULES}:
        yield from _models(device)
    if missing & {*ROS_MODULES}:
        return
    yield _ros()
    profile = choose_profile()
    yield Finding("DDS profile", profile.summary, profile.fix)
    if profile.shipped:
        yield Finding("camera driver", f"start it after `{driver_setting(profile.shipped)}`")
    if topic is not None and not missing & {"numpy", "cv2"}:
        from uw_enhance_ros.ros.doctor.probe import probe

        yield from probe(topic, seconds)


def _ros() -> Finding:
    from rclpy.utilities import get_rmw_implementation_identifier

    distribution = os.environ.get("ROS_DISTRO") or "no sourced distribution"
    domain = os.environ.get("ROS_DOMAIN_ID") or 0
    return Finding("ROS", f"{distribution}, {get_rmw_implementation_identifier()}, domain {domain}")


def _models(device: str) -> Iterator[Finding]:
    import torch

    from uw_enhance_ros import Enhancer
    from uw_enhance_ros.pipeline.catalog import shipped_models

    if torch.cuda.is_available():
        yield Finding("device", f"CUDA {torch.version.cuda}, {torch.cuda.get_device_name()}")
    else:
        reason = "no GPU is visible" if torch.version.cuda else "this torch is built without CUDA"
        fix = "install your platform's CUDA build of torch, or use device:=cpu" if "cuda" in device else ""
        yield Finding("device", f"CPU only: {reason}", fix)
        if fix:
            device = "cpu"
    if not shipped_models():
        yield Finding("weights", "none are installed", "reinstall uw_enhance_ros")
    for name in shipped_models():
        try:
            enhancer = Enhancer(name, device=device, threads=1)
            enhancer.warm_up()
        except (EnhanceError, RuntimeError) as error:
            yield Finding("weights", f"{name}: {error}", "choose another device, or reinstall uw_enhance_ros")
        else:
            yield Finding("weights", f"{name} runs on {enhancer.device}")
