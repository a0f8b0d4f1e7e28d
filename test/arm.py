"""Runs every shipped model under qemu with aarch64 wheels, and compares its pictures with this machine's.

python test/arm.py [--keep FOLDER] [--torch VERSION]

It needs Debian's or Ubuntu's qemu-user-static and mmdebstrap, and uv, which the dev extra has.
Emulation shows that the wheels install and compute the same. It says nothing about speed, ROS or a GPU.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
#: Debian 12, its Python and its C library.
SUITE, PYTHON, PLATFORM = "bookworm", "3.11", "aarch64-manylinux_2_36"
#: A Raspberry Pi 4's core. It has none of the later instructions, so what runs on it runs on newer boards.
CPU = "cortex-a72"
CPU_INFO = """processor\t: {index}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""
#: In 8-bit levels. On ARM, OpenCV's bilinear resize comes out 0.18 levels brighter, and a correction's gain
#: multiplies that.
LARGEST, MEAN = 3, 0.75


def enhance(frames_path, output_path):
    """Runs on each processor: a still and a stream through every model, from the weights on."""
    from uw_enhance_ros import Enhancer
    from uw_enhance_ros.pipeline.catalog import shipped_models

    libraries = ("torch", "onnxruntime", "numba", "numpy", "opencv-python-headless")
    print(platform.machine(), *(f"{name} {version(name)}" for name in libraries), sep=", ", flush=True)
    frames, pictures = np.load(frames_path), {}
    for model in shipped_models():
        enhancer = Enhancer(model, device="cpu", threads=1)
        stream = enhancer.stream()
        pictures[model] = [enhancer(frames[0]), *(stream(rgb, at / 30) for at, rgb in enumerate(frames))]
    np.savez(output_path, **pictures)


def install(folder, torch):
    system, wheels = folder / "system", folder / "wheels"
    if not system.exists():
        options = ["--quiet", "--variant=extract", "--arch=arm64", "--include=python3,libstdc++6,libgomp1"]
        subprocess.run(["mmdebstrap", *options, SUITE, system], check=True)
    # qemu shows the host's own file unless the system has one, and ONNX Runtime crashes on an x86's.
    (system / "proc").mkdir(exist_ok=True)
    (system / "proc/cpuinfo").write_text("".join(CPU_INFO.format(index=at) for at in range(os.cpu_count())))
    target = ["--target", wheels, "--python-version", PYTHON, "--python-platform", PLATFORM]
    wanted = ["-r", ROOT / "requirements.txt", "opencv-python-headless", f"torch=={torch}"]
    subprocess.run([sys.executable, "-m", "uv", "--quiet", "pip", "install", *target, *wanted], check=True)
    return system, wheels


def compare(folder, torch):
    from uw_enhance_ros.pipeline.catalog import FORMULAS
    from uw_enhance_ros.simulate.dive import Dive

    system, wheels = install(folder, torch)
    dive = Dive(320, 180)
    frames = np.array([dive.frame(index / 30) for index in range(8)])
    frames[np.random.default_rng(0).random(frames.shape[:3]) < 0.01] = 200  # snow, for the models to remove
    np.save(folder / "frames.npy", frames)
    emulated = ["qemu-aarch64-static", "-cpu", CPU, "-L", system, system / f"usr/bin/python{PYTHON}"]
    for name, python, paths in (("here", [sys.executable], ROOT), ("arm", emulated, f"{ROOT}:{wheels}")):
        with tempfile.TemporaryDirectory() as cache:
            environment = {"PYTHONPATH": str(paths), "UW_ENHANCE_CACHE": cache, "NUMBA_CACHE_DIR": cache}
            command = [*python, __file__, "--enhance", folder / "frames.npy", folder / f"{name}.npz"]
            subprocess.run(command, env=os.environ | environment, check=True)

    here, arm, agree = np.load(folder / "here.npz"), np.load(folder / "arm.npz"), True
    for model in here:
        difference = np.abs(here[model].astype(int) - arm[model])
        effect = np.abs(here[model][1:].astype(int) - frames).mean()
        # The formulas have several times the networks' gain, which multiplies that rounding.
        allowance = 2 if model in FORMULAS else 1
        agree &= difference.max() <= allowance * LARGEST and difference.mean() <= allowance * MEAN
        print(
            f"{model:12} changes the picture by {effect:5.2f} levels; "
            f"aarch64 differs by {difference.mean():.4f}, and by {difference.max()} at most"
        )
    return agree


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the system and the wheels")
    parser.add_argument("--torch", default="2.9.1", help="later aarch64 wheels bring gigabytes of CUDA")
    parser.add_argument("--enhance", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.enhance:
        enhance(*options.enhance)
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        sys.exit(0 if compare(folder, options.torch) else "the pictures differ")


if __name__ == "__main__":
    main()
