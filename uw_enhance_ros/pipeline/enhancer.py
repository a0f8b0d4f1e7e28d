"""The public Enhancer, and its streams."""

import math
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import Generic, Protocol, cast

import cv2
import numpy as np

from uw_enhance_ros import limits
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import AnyFrame, Pixels, check_rgb
from uw_enhance_ros.libraries import require
from uw_enhance_ros.pipeline.backend import Backend, Image
from uw_enhance_ros.pipeline.catalog import find_chain, open_model
from uw_enhance_ros.pipeline.devices import choose_device, default_threads, set_process_threads
from uw_enhance_ros.pipeline.geometry import LONGEST_WORKING_SIDE
from uw_enhance_ros.pipeline.mask import Mask, MaskSource
from uw_enhance_ros.pipeline.scene import Scene, find_scene
from uw_enhance_ros.pipeline.stages import Eye, Moment, run_chain
from uw_enhance_ros.pipeline.stereo import eyes_agree

#: A longer gap between stamps, in seconds, starts a stream afresh.
MAX_GAP = 2.0
#: The time between frames whose stamps are equal, as from a driver that leaves them at zero.
NOMINAL_INTERVAL = 1 / 30
#: Few pixels, but so long that it is shrunk to be restored, as large frames are.
WARM_UP_SHAPE = (16, 2 * LONGEST_WORKING_SIDE, 3)


class _Run(Protocol):
    """The started steps of a whole chain, from frames to frames."""

    def __call__(self, frames: Sequence[Pixels], scenes: Sequence[Scene], moment: Moment) -> list[Pixels]: ...


class _Startable(Protocol):
    def start(self) -> _Run: ...


class Chain(Generic[Image]):
    """A chain of models on one backend."""

    def __init__(self, model: str | Path, backend: Backend[Image]) -> None:
        self._backend = backend
        self._models = [open_model(name, backend) for name in find_chain(model)]

    def start(self) -> _Run:
        backend, steps = self._backend, [[stage.start() for stage in stages] for stages in self._models]

        def run(frames: Sequence[Pixels], scenes: Sequence[Scene], moment: Moment) -> list[Pixels]:
            uploaded = zip(map(backend.upload, frames), scenes, frames, strict=True)
            images = run_chain(steps, [Eye(x, x, scene, rgb.dtype) for x, scene, rgb in uploaded], moment)
            return [backend.download(image, rgb.dtype) for image, rgb in zip(images, frames, strict=True)]

        return run


def _open_chain(model: str | Path, device: str, threads: int) -> _Startable:
    if device == "cpu":
        from uw_enhance_ros.pipeline.cpu.backend import CpuBackend

        return Chain(model, CpuBackend(threads))
    require("torch")
    from uw_enhance_ros.pipeline.torch.backend import TorchBackend

    return Chain(model, TorchBackend(device))


class Enhancer:
    """Enhances HxWx3 RGB frames of any size, uint8 or uint16. Calls keep no state, and are thread-safe.

    Args:
        model: a shipped model's name, a weights file, or a chain of those such as "uirnet+dembff".
        device: auto, cpu, cuda or cuda:N.
        strength: 0 gives the input exactly, 1 the full effect, and up to 2 pushes the correction further.
        threads: CPU threads. Only this changes anything process-wide: OpenCV's count, and torch's if loaded.
        mask: a picture or its path, black where the frame is not scene.

    Raises:
        EnhanceError: for a bad argument or a damaged file; and from a call, for a bad frame or one that
            has another shape than the mask.
    """

    def __init__(
        self,
        model: str | Path = "dembff",
        *,
        device: str = "auto",
        strength: float = 1.0,
        threads: int | None = None,
        mask: MaskSource | None = None,
    ) -> None:
        self.name = str(model)
        self.strength = strength
        self.mask = mask
        self.device = choose_device(device)
        fewest, most = limits.THREADS
        if threads is not None and (not isinstance(threads, int) or not fewest <= threads <= most):
            raise EnhanceError(f"threads must be a whole number from {fewest} to {most}, not {threads!r}")
        self._chain = _open_chain(model, self.device, threads or default_threads())
        if threads is not None:
            set_process_threads(threads)

    @property
    def strength(self) -> float:
        return self._strength

    @strength.setter
    def strength(self, value: float) -> None:
        self._strength = limits.within("strength", value, limits.STRENGTH)

    @property
    def mask(self) -> MaskSource | None:
        return self._mask.source if self._mask else None

    @mask.setter
    def mask(self, source: MaskSource | None) -> None:
        self._mask = None if source is None else Mask(source)

    def __call__(self, rgb: AnyFrame) -> AnyFrame:
        """The enhanced still, in a new array of the same shape and dtype."""
        return cast(AnyFrame, self.stream(smoothing=0)._next([rgb], 0, still=True)[0])

    def stream(self, *, smoothing: float = 1.0) -> "Stream":
        """A stream for one camera or stereo pair. It shares this enhancer's weights, strength and mask."""
        return Stream(self, smoothing=smoothing)

    def warm_up(self) -> None:
        """Compile and run everything once, so that the first real frame is not slow."""
        run, frame = self._chain.start(), np.zeros(WARM_UP_SHAPE, np.uint8)
        # The second frame of a stream is the first with a past.
        for moment in Moment(still=False), Moment(still=False, elapsed=1, smoothing=1):
            run([frame], [find_scene(frame, None)], moment)


class Stream:
    """One camera's frames, enhanced steadily. A cut, a size change or a jump in time starts it afresh.

    Attributes:
        hold: while true, the correction is frozen, through cuts and jumps too.
        eyes_agree: false while the eyes of `pair` differ so much that each is corrected alone.
    """

    def __init__(self, enhancer: Enhancer, *, smoothing: float) -> None:
        self._enhancer = enhancer
        self.smoothing = smoothing
        self.hold = False
        self.reset()

    @property
    def smoothing(self) -> float:
        """The time constant in seconds. 0 finds each frame's correction on its own."""
        return self._smoothing

    @smoothing.setter
    def smoothing(self, value: float) -> None:
        self._smoothing = limits.within("smoothing", value, limits.SMOOTHING)

    def reset(self) -> None:
        """Forget the past, a held correction included."""
        self._run = self._enhancer._chain.start()
        self._shapes: list[tuple[int, ...]] = []
        self._stamp = 0.0
        self.eyes_agree = True

    def __call__(self, rgb: AnyFrame, stamp: float) -> AnyFrame:
        """The enhanced frame. `stamp` is in seconds. Raises EnhanceError for a bad frame or stamp."""
        return cast(AnyFrame, self._next([rgb], stamp)[0])

    def pair(self, left: AnyFrame, right: AnyFrame, stamp: float) -> tuple[AnyFrame, AnyFrame]:
        """Both eyes of a stereo pair, with one correction unless they clearly disagree."""
        return cast(tuple[AnyFrame, AnyFrame], tuple(self._next([left, right], stamp)))

    def _next(self, frames: Sequence[Pixels], stamp: float, *, still: bool = False) -> list[Pixels]:
        for frame in frames:
            check_rgb(frame, deep=True)
        if not isinstance(stamp, Real) or not math.isfinite(stamp):
            raise EnhanceError(f"stamp must be a finite number of seconds, not {stamp!r}")
        strength, mask = self._enhancer._strength, self._enhancer._mask
        frames = [np.ascontiguousarray(frame) for frame in frames]
        scenes = [find_scene(frame, mask) for frame in frames]
        if strength == 0:
            return [frame.copy() for frame in frames]

        inside = [np.ascontiguousarray(frame[scene.box]) for frame, scene in zip(frames, scenes, strict=True)]
        self.eyes_agree = len(frames) == 1 or eyes_agree(inside, scenes, agreed=self.eyes_agree)
        moment = Moment(
            still=still,
            elapsed=self._elapsed(frames, float(stamp)),
            smoothing=self._smoothing,
            hold=self.hold,
            push=max(strength, 1),
            eyes_agree=self.eyes_agree,
        )
        results = self._run(inside, scenes, moment)
        if strength < 1:
            for raw, result in zip(inside, results, strict=True):
                cv2.addWeighted(result, strength, raw, 1 - strength, 0, dst=result)
        return list(map(Scene.framed, scenes, results, frames))

    def _elapsed(self, frames: Sequence[Pixels], stamp: float) -> float:
        shapes, elapsed = [frame.shape for frame in frames], stamp - self._stamp
        unbroken = shapes == self._shapes and 0 <= elapsed <= MAX_GAP
        self._shapes, self._stamp = shapes, stamp
        return (elapsed or NOMINAL_INTERVAL) if unbroken else math.inf
