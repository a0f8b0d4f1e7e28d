"""The checks of a set-up. Each runs in its own process, and imports only what it tries."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from uw_enhance_ros.errors import EnhanceError, one_line
from uw_enhance_ros.libraries import ROS_MODULES, load
from uw_enhance_ros.ros.doctor.finding import Finding

CUDA = "CUDA"


def library(name: str, module: str) -> Iterator[Finding]:
    from importlib.metadata import version

    load(module)
    package = module.partition(".")[0]
    yield Finding(package, getattr(sys.modules[package], "__version__", None) or version(name))


def device(wanted: str) -> Iterator[Finding]:
    import torch

    if torch.cuda.is_available():
        yield Finding("device", f"{CUDA} {torch.version.cuda}, {torch.cuda.get_device_name()}")
    else:
        reason = "no GPU is visible" if torch.version.cuda else "this torch is built without CUDA"
        fix = "install your platform's CUDA build of torch, or use device:=cpu" if "cuda" in wanted else ""
        yield Finding("device", f"CPU only: {reason}", fix)


def models(device: str) -> Iterator[Finding]:
    from uw_enhance_ros import Enhancer
    from uw_enhance_ros.pipeline.catalog import shipped_models
    from uw_enhance_ros.ros.doctor.samples import murky_frames

    for name in shipped_models():
        try:
            enhancer = Enhancer(name, device=device, threads=1)
            stream = enhancer.stream()
            if not all(stream(rgb, stamp).std() for rgb, stamp in murky_frames()):
                raise EnhanceError("it gave a blank picture")
        except (EnhanceError, RuntimeError) as error:
            fix = "choose another device, or reinstall uw_enhance_ros"
            yield Finding("model", f"{name}: {one_line(error)}", fix)
        else:
            yield Finding("model", f"{name} runs on {enhancer.device}")


def recording(kind: str, device: str) -> Iterator[Finding]:
    """Convert a small sample as `run` does, and read the result back."""
    from uw_enhance_ros import Enhancer
    from uw_enhance_ros.convert.job import Job
    from uw_enhance_ros.convert.run import convert
    from uw_enhance_ros.ros.doctor.samples import SAMPLES, check_enhanced

    enhancer, (name, write) = Enhancer(device=device, threads=1), SAMPLES[kind]
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, name), Path(folder, f"enhanced-{name}")
        write(source)
        convert(Job(source, output), enhancer)
        check_enhanced(source, output, enhancer)
    yield Finding(kind, f"a {source.suffix} file was decoded, enhanced, encoded and read back")


def ros() -> Iterator[Finding]:
    for module in ROS_MODULES:
        load(module)
    from rclpy.utilities import get_rmw_implementation_identifier

    from uw_enhance_ros.ros.dds import choose_profile, driver_setting

    distribution = os.environ.get("ROS_DISTRO") or "no sourced distribution"
    domain = os.environ.get("ROS_DOMAIN_ID") or 0
    yield Finding("ROS", f"{distribution}, {get_rmw_implementation_identifier()}, domain {domain}")
    profile = choose_profile()
    yield Finding("DDS profile", profile.summary, profile.fix)
    if profile.shipped:
        yield Finding("camera driver", f"start it after `{driver_setting(profile.shipped)}`")
