"""DDS settings: the profile that lets full-size frames through, and local discovery. Imports no rclpy."""

import os
import shlex
import shutil
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

# Fast DDS 3 (Kilted) reads the first name, Fast DDS 2 (Humble, Jazzy) the second.
_PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_WORKING_FOLDER_PROFILES = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
_SHARED_MEMORY = Path("/dev/shm")
_NEEDED_BYTES = 72 * 2**20  # the profile's 64 MB segment, and Fast DDS's own files


class Profile(NamedTuple):
    summary: str
    shipped: Path | None = None  # the shipped file, if that is the choice
    fix: str = ""  # what to do, if something is wrong


def shipped_profile() -> Path | None:
    """The shipped profile that suits this environment, in a checkout or an installed share folder."""
    localhost = os.environ.get("ROS_LOCALHOST_ONLY") == "1" or os.environ.get(
        "ROS_AUTOMATIC_DISCOVERY_RANGE"
    ) in ("LOCALHOST", "OFF")
    name = "fastdds_localhost.xml" if localhost else "fastdds.xml"
    parents = Path(__file__).resolve().parents
    folders = [parents[2] / "config", *(parent / "share/uw_enhance_ros/config" for parent in parents)]
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def choose_profile() -> Profile:
    """What a node started from this environment would use. The user's own settings always win."""
    middleware = os.environ.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"
    if "fastrtps" not in middleware:
        return Profile(f"none: {middleware} is not Fast DDS")
    for variable in _PROFILE_VARIABLES:
        if path := os.environ.get(variable):
            fix = "" if Path(path).is_file() else f"that file does not exist; correct or unset {variable}"
            return Profile(f"{path} (from {variable})", fix=fix)
    if transports := os.environ.get("FASTDDS_BUILTIN_TRANSPORTS"):
        return Profile(f"none: FASTDDS_BUILTIN_TRANSPORTS is {transports}")
    for name in _WORKING_FOLDER_PROFILES:
        if Path(name).is_file():
            return Profile(f"{name} (from the working folder)")
    shipped = shipped_profile()
    if shipped is None:
        return Profile("none: the shipped profile is missing", fix="reinstall uw_enhance_ros")
    if _SHARED_MEMORY.is_dir() and (free := shutil.disk_usage(_SHARED_MEMORY).free) < _NEEDED_BYTES:
        return Profile(
            f"none: {_SHARED_MEMORY} has only {free >> 20} MB free, so large frames may be lost",
            fix="start Docker with --ipc=host or --shm-size=1g, or run `fastdds shm clean`",
        )
    return Profile(f"{shipped} (shipped)", shipped)


def loss_remedy(middleware: str) -> str:
    """What to do when large frames are lost under this RMW implementation."""
    if "fastrtps" in middleware:
        first = "start the camera driver with the shipped DDS profile (`uw-enhance doctor` prints the line)"
    elif "zenoh" in middleware:
        first = "check that the Zenoh router runs and that the camera driver reaches it"
    else:
        first = "enlarge the receive buffers (sysctl net.core.rmem_max and net.core.rmem_default)"
    return f"{first}, make the camera reliable, or across a network use image_transport:=compressed"


def driver_setting(profile: Path) -> str:
    """The shell line that gives another process, such as a camera driver, this profile."""
    return "export " + " ".join(f"{name}={shlex.quote(str(profile))}" for name in _variables_to_set())


def use_profile() -> Profile:
    """Apply choose_profile() to this process and its children. Call it before rclpy.init()."""
    profile = choose_profile()
    if profile.shipped:
        os.environ.update(dict.fromkeys(_variables_to_set(), str(profile.shipped)))
    return profile


def _variables_to_set() -> tuple[str, ...]:
    """Kilted, whose rclpy is version 9, warns in every process that has the old name set."""
    try:
        kilted_or_later = int(metadata.version("rclpy").partition(".")[0]) >= 9
    except metadata.PackageNotFoundError:
        kilted_or_later = False
    return _PROFILE_VARIABLES[:1] if kilted_or_later else _PROFILE_VARIABLES


def stay_on_localhost() -> None:
    """Keep this process and its children off the network, where a real vehicle may be."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
