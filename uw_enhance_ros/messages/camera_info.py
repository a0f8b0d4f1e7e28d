"""Finding the CameraInfo that belongs to a frame."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from uw_enhance_ros.messages.types import Stamped, stamp_ns

Item = TypeVar("Item")
Info = TypeVar("Info", bound=Stamped)

_REMEMBERED_INFOS = 128  # four seconds at 30 Hz: longer than a frame takes, or waits for its other eye
_WAITING_FRAMES = 8  # while no info at all has come


class InfoMatcher(Generic[Item, Info]):
    """Calls `deliver(item, info)` for each frame, with the info of the same stamp or else the latest.

    Either of the two may come first, and from any thread.
    """

    def __init__(self, deliver: Callable[[Item, Info], None]) -> None:
        self._deliver = deliver
        self._infos: deque[tuple[int, Info]] = deque(maxlen=_REMEMBERED_INFOS)
        self._waiting: deque[tuple[int, Item]] = deque(maxlen=_WAITING_FRAMES)
        self._previous_stamp: int | None = None
        self._lock = threading.RLock()

    def receive(self, info: Info) -> None:
        with self._lock:
            self._infos.append((stamp_ns(info), info))
            if any(stamp == stamp_ns(info) for stamp, _ in self._waiting):
                self.drain(until=stamp_ns(info))

    def accompany(self, stamp: int, item: Item) -> None:
        """Ask for the info of the frame with this stamp, in nanoseconds."""
        with self._lock:
            self.drain()
            # A driver that stamped an info for the last frame has one on its way for this frame.
            expected = self._find(self._previous_stamp) is not None
            self._previous_stamp = stamp
            self._waiting.append((stamp, item))
            if self._find(stamp) is not None or not expected:
                self.drain()

    def drain(self, *, until: int | None = None) -> None:
        """Stop waiting: for every frame, or for those up to a stamp."""
        with self._lock:
            while self._infos and self._waiting and (until is None or self._waiting[0][0] <= until):
                stamp, item = self._waiting.popleft()
                self._deliver(item, self._find(stamp) or self._infos[-1][1])

    def _find(self, stamp: int | None) -> Info | None:
        return next((info for stamped, info in reversed(self._infos) if stamped == stamp), None)
