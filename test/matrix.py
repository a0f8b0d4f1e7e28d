"""Installs a built wheel beside other versions of everything, and uses it from outside the checkout.

python test/matrix.py [newest] [floors] [humble] [numpy1] [kilted] [-- pytest arguments]

It needs Linux x86_64 and uv, which the dev extra has. PyPI's torch brings about 5 GB to each version's cache.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
ROS_PACKAGES = ("rclpy[fastrtps]", "sensor-msgs", "diagnostic-msgs", "lifecycle-msgs", "rosgraph-msgs")
NODE_TESTS = ("test/messages", "test/ros")
# Through these, the checkout or one environment's ROS would leak into the next.
INHERITED = (
    "_ROS_WHEELS_BOOTSTRAP_COMPLETE",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "AMENT_PREFIX_PATH",
    "ROS_DISTRO",
)


class Combination(NamedTuple):
    python: str
    ros: str
    libraries: list[str]
    tests: tuple[str, ...] = ()


def floors():
    """Each line of requirements.txt at its floor, but for NumPy, whose first releases have no Python 3.10."""
    lines = re.findall(r"^([\w-]+)(?:>=([\d.]+))?", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    assert all(floor for _, floor in lines), "every requirement needs a floor"
    return [f"{name}=={floor}" for name, floor in lines if name != "numpy"]


# What apt and colcon leave in place. There are no wheels of Humble, so Jazzy's stand in.
UBUNTU_22 = ["numpy==1.21.6", "opencv-python-headless==4.5.4.60", "coverage==6.2"]
UBUNTU_24 = ["numpy==1.26.4", "opencv-python-headless==4.6.0.66", "coverage==7.4.4"]
COMBINATIONS = {
    "newest": Combination("3.13", "jazzy", ["coverage==7.4.4"]),
    "floors": Combination("3.10", "jazzy", [*floors(), *UBUNTU_22]),
    "humble": Combination("3.10", "jazzy", UBUNTU_22, NODE_TESTS),
    "numpy1": Combination("3.12", "jazzy", UBUNTU_24, NODE_TESTS),
    "kilted": Combination("3.12", "kilted", [], NODE_TESTS),
}


def succeeds(*command, cwd):
    environment = {key: value for key, value in os.environ.items() if key not in INHERITED}
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()  # uv sees only its active Python.
    environment["PATH"] += "".join(f":{folder}" for folder in pyenv.glob("versions/3.*/bin"))
    return subprocess.run(command, cwd=cwd, env=environment, check=False).returncode == 0


def uv(*arguments, cwd):
    return succeeds(sys.executable, "-m", "uv", "--quiet", *arguments, cwd=cwd)


def passes(name, wheel, folder, pytest_arguments):
    print(f"== {name}", flush=True)
    version, distribution, libraries, tests = COMBINATIONS[name]
    python, tests = folder / name / "bin/python", pytest_arguments or tests
    wanted = [wheel, *libraries, *(f"ros-{distribution}-{package}" for package in ROS_PACKAGES)]
    wanted += ["pytest", "hypothesis", "scikit-image"] if tests else []
    return (
        uv("venv", "--clear", "--python", version, name, cwd=folder)
        and uv(
            "pip", "install", "--python", python, "--reinstall-package=uw_enhance_ros", *wanted, cwd=folder
        )
        and succeeds(python, "-I", ROOT / "test/installed.py", cwd=folder)
        and (not tests or succeeds(python, "-m", "pytest", "-q", *tests, cwd=ROOT))
    )


def main():
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(COMBINATIONS)}; by default all")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the environments")
    options = parser.parse_args(sys.argv[1:split])
    if unknown := set(options.names) - set(COMBINATIONS):
        parser.error(f"unknown combination: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        # By way of a source archive, so that nothing stale in build/ gets in.
        if not uv("build", "--out-dir", temporary, cwd=ROOT):
            sys.exit("the wheel did not build")
        (wheel,) = Path(temporary).glob("*.whl")
        names = options.names or COMBINATIONS
        failed = [name for name in names if not passes(name, wheel, folder, sys.argv[split + 1 :])]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
