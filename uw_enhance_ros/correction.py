"""What a model sees, predicts and needs. The networks and both backends share it, so it needs no torch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

#: A torch tensor with a batch axis in front, or a NumPy array without one.
Array = TypeVar("Array")

THUMBNAIL = 64
#: The frame is first resized to this, without antialiasing, which costs the same at any frame size.
SURVEY = 256
#: Sharpness is judged on a PATCHES x PATCHES lattice of full-size squares, PATCH pixels wide.
PATCHES, PATCH = 8, 12
CURVE_POINTS = 65
#: The earlier frames that a network sees in a stream: two aligned to the present one, and one as it was.
PAST_FRAMES = 3
#: It sees them as this many planes, with each square of MOTION_FOLD pixels a side as one position.
EVIDENCE, MOTION_FOLD = 8, 4
#: Levels, and changes between frames, are scaled by these, which brings faint particles nearer to unit size.
LEVEL_SCALE, CHANGE_SCALE = 8, 32


@dataclass(frozen=True)
class Correction(Generic[Array]):
    """out = gain * (matrix @ curves(x + sharpen @ (x - blur(x)))) + offset"""

    sharpen: Array  # 3x3
    curves: Array  # 3xCURVE_POINTS, evenly spaced over 0..1
    matrix: Array  # 3x3
    maps: Array  # 6xhxw, at any size: three gains, then three offsets

    def __iter__(self) -> Iterator[Array]:
        return iter((self.sharpen, self.curves, self.matrix, self.maps))


class Traits(NamedTuple):
    """How to run a network. `Network` explains each."""

    restores: bool
    corrects: bool
    fold: int
    multiple: int
    working_pixels: int | None
    floor_window: int
    sees_past: bool
