"""The measurements behind /diagnostics. Every duration is on the steady clock, since ROS time can jump."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

WINDOW_SECONDS = 3.0
_OTHER_CLOCK_SECONDS = 60.0
_JUMP_SECONDS = 2.0


class Fault(NamedTuple):
    kind: str  # stays the same while the numbers change, so that it is logged once
    cause: str
    remedy: str
    error: bool = False

    @property
    def text(self) -> str:
        return f"{self.cause}: {self.remedy}"


class Series:
    """Events of the last few seconds, each with a value, and a count of all there have been."""

    def __init__(self) -> None:
        self.total = 0
        self._recent: deque[tuple[float, float]] = deque()
        self._lock = threading.Lock()

    def add(self, value: float = 0.0, count: int = 1) -> None:
        with self._lock:
            self.total += count
            self._recent.append((time.monotonic(), value))
            self._forget()

    def values(self) -> list[float]:
        with self._lock:
            self._forget()
            return [value for _, value in self._recent]

    def rate(self) -> float:
        with self._lock:
            self._forget()
            times = [moment for moment, _ in self._recent]
        if len(times) < 2:
            return len(times) / WINDOW_SECONDS
        # Silence since the last event counts once it outlasts the usual gap.
        return min(
            (len(times) - 1) / max(times[-1] - times[0], 1e-3), len(times) / (time.monotonic() - times[0])
        )

    def percentile(self, rank: float) -> float | None:
        values = self.values()
        return float(np.percentile(values, rank)) if values else None

    def _forget(self) -> None:
        horizon = time.monotonic() - WINDOW_SECONDS
        while self._recent and self._recent[0][0] < horizon:
            self._recent.popleft()


class Trouble(Series):
    """Something that goes wrong with frames, and the latest reason."""

    reason = ""

    def report(self, reason: str) -> None:
        self.reason = reason
        self.add()


@dataclass
class Tally:
    """What has become of a session's frames. A stereo pair counts as one frame, except in `unpaired`."""

    #: Published, each with its seconds in the node.
    latencies: Series = field(default_factory=Series)
    #: Replaced by a newer frame while the model was busy.
    dropped: Series = field(default_factory=Series)
    paired: Series = field(default_factory=Series)
    unpaired: Series = field(default_factory=Series)
    #: The camera's fault: a message that cannot be decoded is skipped.
    bad_frames: Trouble = field(default_factory=Trouble)
    #: The model's fault: the frame is published as it came.
    inference_failures: Trouble = field(default_factory=Trouble)
    #: The latest frame was one of those. It stays true between the frames of a slow camera.
    passing_through: bool = False
    #: Anything else that kept a picture or its scores from being published.
    output_failures: Trouble = field(default_factory=Trouble)


class StampAge:
    """Tells a frame's age from its stamp, where the stamp can be believed."""

    def __init__(self) -> None:
        self._stamp = 0.0
        self._age = float("inf")
        self._other_clock = False

    def __call__(self, stamp: float, now: float) -> float | None:
        repeated, self._stamp = stamp == self._stamp, stamp
        if stamp == 0 or repeated:
            return None
        age = now - stamp
        # Judged only at a jump, so that a delay that creeps past the limit is still a delay.
        if abs(age - self._age) > _JUMP_SECONDS:
            self._other_clock = age > _OTHER_CLOCK_SECONDS
        self._age = age
        return None if self._other_clock or age < -_JUMP_SECONDS else age
