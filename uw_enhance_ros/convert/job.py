"""The settings of one conversion, and its running account."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Literal, Protocol, cast

import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import AnyFrame
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.media.output import staged


class EnhancesInTurn(Protocol):
    """What a conversion needs of a stream."""

    def __call__(self, rgb: AnyFrame, stamp: float, /) -> AnyFrame: ...

    def pair(self, left: AnyFrame, right: AnyFrame, stamp: float, /) -> tuple[AnyFrame, AnyFrame]: ...


class Enhances(Protocol):
    """What a conversion needs of an Enhancer."""

    def __call__(self, rgb: AnyFrame, /) -> AnyFrame: ...

    def stream(self, *, smoothing: float) -> EnhancesInTurn: ...


@dataclass
class Job:
    """One conversion of `source` to `output`. The options are those of `uw-enhance run`.

    `other_inputs`, such as a mask, are never written over. `on_progress` gets the frames done and expected.
    """

    source: Path
    output: Path
    _: KW_ONLY
    topics: Sequence[str] = ()
    name: str = "enhanced"
    side_by_side: bool = False
    smoothing: float = 1.0
    bit_depth: int = 0
    rate: float | None = None
    frames: Literal["png", "jpg", "tif"] | None = None
    every: int | None = None
    force: bool = False
    other_inputs: Sequence[Path] = ()
    on_progress: Callable[[int, int | None], None] = lambda done, total: None

    findings: Findings = field(default_factory=Findings, init=False)
    done: int = field(default=0, init=False)
    total: int | None = field(default=None, init=False)

    def staged(self, *, folder: bool = False) -> AbstractContextManager[Path]:
        return staged(
            self.output, source=self.source, force=self.force, folder=folder, also=self.other_inputs
        )

    def expect(self, frames: int) -> None:
        self.total = (self.total or 0) + frames

    def advance(self) -> None:
        self.done += 1
        self.on_progress(self.done, self.total)

    def require_a_frame(self) -> None:
        if not self.done:
            raise EnhanceError(
                "; ".join([f"{self.source} has no readable frame", *self.findings.problems[:3]])
            )

    def compose(self, before: AnyFrame, after: AnyFrame) -> AnyFrame:
        return cast(AnyFrame, np.hstack((before, after))) if self.side_by_side else after
