"""The parameters of enhance_node and stereo_node."""

from dataclasses import dataclass
from typing import Literal

from uw_enhance_ros import limits
from uw_enhance_ros.ros.enhance.names import PLUGINS
from uw_enhance_ros.ros.parameters import parameter


@dataclass(frozen=True)
class Settings:
    model: str = parameter("dembff", "A shipped model, a weights file, or a chain such as uirnet+dembff")
    device: str = parameter("auto", "auto, cpu, cuda or cuda:N")
    strength: float = parameter(1.0, "0 gives the input, 1 the full effect, 2 more", limits=limits.STRENGTH)
    smoothing: float = parameter(
        1.0, "Seconds over which the correction follows the scene; 0 is off", limits=limits.SMOOTHING
    )
    hold: bool = parameter(False, "Freeze the current correction until this is false again")
    mask: str = parameter("", "A picture that is black where the frame is not scene; empty for none")
    threads: int | Literal["auto"] = parameter(
        "auto",
        "CPU threads for the model; auto suits a busy computer",
        limits=limits.THREADS,
        choices=("auto",),
    )
    image_transport: str = parameter("raw", "The form of the camera topic", choices=("raw", *PLUGINS))
    reliability: str = parameter(
        "auto",
        "QoS of the subscription; auto follows the camera",
        choices=("auto", "reliable", "best_effort"),
    )
    bit_depth: int | Literal["auto"] = parameter(
        "auto", "Bits that the sensor fills in a 16-bit sample", limits=(8, 16), choices=("auto", 0)
    )
    jpeg_quality: int = parameter(90, "JPEG quality of the compressed output", limits=(1, 100))
    quality_rate: float = parameter(2.0, "Most quality messages a second; 0 is off", limits=(0.0, 1000.0))
    max_age: float = parameter(
        1.0, "Seconds from stamp to output that make a frame stale", limits=(0.01, 60.0)
    )
    autostart: bool = parameter(True, "Configure and activate without a lifecycle manager", read_only=True)


@dataclass(frozen=True)
class StereoSettings(Settings):
    sync_tolerance: float = parameter(
        0.02, "Most seconds between a pair's stamps; 0 is exact", limits=(0.0, 1.0)
    )
