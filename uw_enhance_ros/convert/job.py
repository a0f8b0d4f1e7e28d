"""The settings of one conversion, and its running account."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame, Stream
from uw_enhance_ros.media.camera import Findings


class Enhances(Protocol):
    def __call__(self, rgb: Frame, /) -> Frame: ...

    def stream(self, *, smoothing: float) -> Stream: ...


@dataclass
class Job:
    source: Path
    output: Path
    _: KW_ONLY
    topics: Sequence[str] = ()
    name: str = "enhanced"
    side_by_side: bool = False
    smoothing: float = 1.0
    bit_depth: int = 0
    rate: float | None = None
    force: bool = False
    on_progress: Callable[[int, int | None], None] = lambda done, total: None

    findings: Findings = field(default_factory=Findings, init=False)
    done: int = field(default=0, init=False)
    total: int | None = field(default=None, init=False)

    def advance(self) -> None:
        self.done += 1
        self.on_progress(self.done, self.total)

    def require_a_frame(self) -> None:
        if not self.done:
            raise EnhanceError(
                "; ".join([f"{self.source} has no readable frame", *self.findings.problems[:3]])
            )

    def compose(self, before: Frame, after: Frame) -> Frame:
        return np.hstack((before, after)) if self.side_by_side else after
