"""play_node's parameters."""

from dataclasses import dataclass
from functools import partial

from uw_enhance_ros.ros.parameters import parameter

_fixed = partial(parameter, read_only=True)


@dataclass(frozen=True)
class PlaySettings:
    source: str = _fixed("", "A video, a folder, a bag or a camera's address; empty for the simulated dive")
    topic: str = _fixed("", "The bag's image topic; empty for its first camera")
    fps: float = _fixed(0.0, "Frames a second; 0 keeps the source's own timing", limits=(0.0, 1000.0))
    loop: bool = _fixed(False, "Start again at the end")
    duration: float = _fixed(0.0, "Seconds of footage after which to stop; 0 is no limit", limits=(0.0, 1e6))
    subscribers: int = _fixed(
        0, "Hold the first frame until there are this many subscribers", limits=(0, 100)
    )
    keep_stamps: bool = _fixed(True, "Publish a bag's stamps, and /clock; false stamps frames as they leave")
    frame_id: str = _fixed("camera", "The frame_id of footage that has none of its own")
    width: int = _fixed(854, "Width of the simulated dive", limits=(1, 7680))
    height: int = _fixed(480, "Height of the simulated dive", limits=(1, 4320))
