"""What is recorded about a frame."""

from typing import NamedTuple

#: By name. A score that the frame cannot give is absent.
Scores = dict[str, float]


class ScoredFrame(NamedTuple):
    number: int
    name: str
    stamp: float
    run: int
    """Frames of one run, or one span, went through one stream."""
    scores: dict[str, Scores]
    """By method."""
