"""Pairs the frames of two cameras by their stamps."""

from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import Generic, TypeVar

Item = TypeVar("Item")

# An eye may arrive a second late. The rest is room for jitter.
_LONGEST_LAG_NS = 1_250_000_000
_FEWEST_KEPT = 8  # of a slow camera, or one whose stamps repeat or jump
_MOST_KEPT = 256  # whatever the stamps say: that lag at 200 Hz
_STAMPS_FOR_PERIOD = 6
# Free-running cameras are at most half a period apart, and a frame's neighbour a whole one.
_SHARE_OF_PERIOD = 0.6


class Pairer(Generic[Item]):
    """Calls `on_unpaired(eye, item)` for each frame that it gives up, an eye's oldest first."""

    def __init__(self, on_unpaired: Callable[[int, Item], None] = lambda eye, item: None) -> None:
        self._on_unpaired = on_unpaired
        self.unpaired = 0
        self._waiting: tuple[list[tuple[int, Item]], ...] = ([], [])
        self._stamps: tuple[deque[int], ...] = (
            deque(maxlen=_STAMPS_FOR_PERIOD),
            deque(maxlen=_STAMPS_FOR_PERIOD),
        )

    def add(self, eye: int, stamp_ns: int, item: Item, tolerance_ns: float) -> tuple[Item, Item] | None:
        """Take a frame of eye 0 or 1. Gives (left, right) if it completes a pair."""
        self._stamps[eye].append(stamp_ns)
        own, other = self._waiting[eye], self._waiting[1 - eye]
        tolerance_ns = min(tolerance_ns, _SHARE_OF_PERIOD * self._period_ns())
        # Newest first, so that of repeated stamps the newest wins.
        nearest = min(reversed(range(len(other))), key=lambda i: abs(other[i][0] - stamp_ns), default=None)
        if nearest is None or abs(other[nearest][0] - stamp_ns) > tolerance_ns:
            own.append((stamp_ns, item))
            while len(own) > _FEWEST_KEPT and not (
                0 < stamp_ns - own[0][0] <= _LONGEST_LAG_NS and len(own) <= _MOST_KEPT
            ):
                self._give_up(eye, 1)
            return None
        self._give_up(eye, len(own))
        self._give_up(1 - eye, nearest)
        _, partner = other.pop(0)
        return (partner, item) if eye else (item, partner)

    def drain(self) -> None:
        """Give up every frame that still waits."""
        for eye, waiting in enumerate(self._waiting):
            self._give_up(eye, len(waiting))

    def _give_up(self, eye: int, count: int) -> None:
        for _ in range(count):
            self.unpaired += 1
            self._on_unpaired(eye, self._waiting[eye].pop(0)[1])

    def _period_ns(self) -> float:
        gaps = sorted(b - a for stamps in self._stamps for a, b in pairwise(stamps) if b > a)
        return gaps[(len(gaps) - 1) // 2] if gaps else float("inf")
