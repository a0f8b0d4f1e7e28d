"""How long work lets its caller show progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Step = TypeVar("Step")


class Progress(Protocol):
    def __call__(self, steps: Iterable[Step], /, total: int = ..., *, description: str) -> Iterable[Step]: ...


def unseen(steps: Iterable[Step], /, total: int = 0, *, description: str) -> Iterable[Step]:
    return steps
