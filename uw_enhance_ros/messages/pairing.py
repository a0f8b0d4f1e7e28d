"""Pairs the frames of two cameras by their stamps."""

from collections import deque
from itertools import pairwise
from typing import Generic, TypeVar

Item = TypeVar("Item")

_MOST_WAITING = 8
# Free-running cameras are at most half a period apart, and a frame's neighbour a whole one.
_SHARE_OF_PERIOD = 0.6


class Pairer(Generic[Item]):
    def __init__(self) -> None:
        self.unpaired = 0
        self._waiting: tuple[list[tuple[int, Item]], ...] = ([], [])
        self._stamps: tuple[deque[int], ...] = (deque(maxlen=6), deque(maxlen=6))

    def add(self, eye: int, stamp_ns: int, item: Item, tolerance_ns: float) -> tuple[Item, Item] | None:
        """Take a frame of eye 0 or 1. Gives (left, right) if it completes a pair."""
        self._stamps[eye].append(stamp_ns)
        own, other = self._waiting[eye], self._waiting[1 - eye]
        tolerance_ns = min(tolerance_ns, _SHARE_OF_PERIOD * self._period_ns())
        # Newest first, so that of repeated stamps the newest wins.
        nearest = min(reversed(range(len(other))), key=lambda i: abs(other[i][0] - stamp_ns), default=None)
        if nearest is None or abs(other[nearest][0] - stamp_ns) > tolerance_ns:
            own.append((stamp_ns, item))
            if len(own) > _MOST_WAITING:
                del own[0]
                self.unpaired += 1
            return None
        partner = other[nearest][1]
        self.unpaired += len(own) + nearest
        del own[:], other[: nearest + 1]
        return (partner, item) if eye else (item, partner)

    def _period_ns(self) -> float:
        gaps = sorted(b - a for stamps in self._stamps for a, b in pairwise(stamps) if b > a)
        return gaps[(len(gaps) - 1) // 2] if gaps else float("inf")
