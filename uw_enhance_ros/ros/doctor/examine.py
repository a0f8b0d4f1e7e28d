"""What is wrong with this set-up. This process imports no library: any of them may be what is wrong."""

import importlib.util
import os
import platform
import sys
from collections.abc import Generator, Iterator

from uw_enhance_ros import __version__
from uw_enhance_ros.libraries import MODEL_MODULES, REQUIREMENTS, install_advice
from uw_enhance_ros.ros.doctor.checks import CUDA
from uw_enhance_ros.ros.doctor.finding import Finding
from uw_enhance_ros.ros.doctor.isolated import isolated

#: Only the CPU path and `export` use these.
_CPU_ONLY = ("onnx", "onnxruntime")
_UPGRADE = f"run `{sys.executable} -m pip install -r requirements.txt` in the checkout"


def examine(topic: str | None, *, device: str, seconds: float) -> Iterator[Finding]:
    """Try every library, model and kind of recording, then ROS, then listen to `topic` if there is one."""
    yield Finding("python", f"{sys.executable} ({platform.python_version()}), uw_enhance_ros {__version__}")
    broken = yield from _libraries([name for name in REQUIREMENTS if name not in _CPU_ONLY])
    on_cuda = False
    if "torch" not in broken:
        failure = Finding("device", "torch cannot list the devices", "reinstall torch and the GPU's driver")
        (finding,) = isolated("checks.device", device, failure=failure)
        yield finding
        on_cuda = finding.text.startswith(CUDA) and device != "cpu"
        device = "cpu" if finding.fix else device
    broken |= yield from _libraries(list(_CPU_ONLY), needed=not on_cuda)
    if not broken & {*MODEL_MODULES, "torch", *_CPU_ONLY}:
        yield from _work(device)
    yield from examine_ros(topic, seconds=seconds)


def _libraries(names: list[str], *, needed: bool = True) -> Generator[Finding, None, set[str]]:
    """Returns the modules that are needed and do not import."""
    broken = set()
    for name in names:
        module = REQUIREMENTS[name]
        failure = Finding(
            module.partition(".")[0], f"{sys.executable} cannot import {module}", install_advice(module)
        )
        finding = isolated("checks.library", name, module, failure=failure)[-1]
        if finding.fix and not needed:
            finding = Finding(name, f"{finding.text}; on CUDA only `export` needs it")
        elif finding.fix:
            broken.add(module)
        yield finding
    return broken


def _work(device: str) -> Iterator[Finding]:
    findings = isolated("checks.models", device, failure=Finding("model", "the models do not run", _UPGRADE))
    yield from findings
    if not any(finding.fix for finding in findings):
        for kind in ("picture", "video", "bag"):
            failure = Finding(kind, f"a {kind} cannot be enhanced", _UPGRADE)
            yield from isolated("checks.recording", kind, device, failure=failure)


def examine_ros(topic: str | None, *, seconds: float) -> Iterator[Finding]:
    advice = install_advice("rclpy")
    if topic is None and "ROS_DISTRO" not in os.environ and not importlib.util.find_spec("rclpy"):
        yield Finding("ROS", f"none, and only the nodes and the demo need it. For those, {advice}")
        return
    findings = isolated("checks.ros", failure=Finding("ROS", f"{sys.executable} cannot load ROS", advice))
    yield from findings
    if topic is not None and not findings[0].fix:
        failure = Finding("topic", f"cannot listen to {topic}", "check the name, and mend any fault above")
        yield from isolated("probe.probe", topic, seconds, failure=failure)
