"""What every kind of recording is read as."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from uw_enhance_ros.frames import Frame

Wanted = Callable[[int], bool]


def every_frame(index: int) -> bool:
    return True


class Shot(NamedTuple):
    """A frame with its place in a recording."""

    rgb: Frame
    """Where a camera was opened with `deep`, this may be a `DeepFrame`."""
    stamp: float
    """Seconds: a message's header stamp, a video's own time, or a picture's place in its folder."""
    name: str
    index: int = 0  # type: ignore[assignment]  # hides tuple.index
    """Place in the recording, counting frames that were skipped or unreadable."""
    stamp_ns: int | None = None
    """The exact header stamp. This and the fields below come from bags only."""
    received_ns: int | None = None
    frame_id: str = ""
    encoding: str = "rgb8"
    """The encoding that the node would answer in: rgb8, bgr8 or mono8."""


@dataclass
class Findings:
    """What the user should be told about a recording. Reading it twice says nothing twice."""

    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each names pictures, sound or telemetry that could not be read, or that an output lacks."""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def problem(self, text: str) -> None:
        if text not in self.problems:
            self.problems.append(text)


@dataclass
class Camera:
    """One sequence of frames. `count` and `rate` are None where the recording does not state them."""

    name: str
    count: int | None
    rate: float | None
    read: Callable[[Wanted], Iterator[Shot]]
    findings: Findings

    def frames(self, wanted: Wanted = every_frame) -> Iterator[Shot]:
        """Read from the start. Unreadable frames are passed over, and named in `findings`.

        `wanted` chooses frames by their index. It may be asked ahead of time, and more than once.
        """
        return self.read(wanted)
