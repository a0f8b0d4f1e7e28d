"""The speed of each model's stream beside CLAHE, on this machine."""

import os
import platform
import re
import subprocess
import sys
import time
import timeit
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from uw_enhance_ros import metrics
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.evaluation.methods import Method
from uw_enhance_ros.frames import Frame, check_size
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.pipeline.stages.clahe import clahe
from uw_enhance_ros.simulate.dive import Dive

SIZES = ("320x240", "640x480", "1280x720", "1920x1080", "3840x2160")
#: The yardstick: OpenCV's calls alone, without the pipeline around them.
CLAHE = Method("CLAHE", clahe)

RATE = 30
_FOOTAGE_FRAMES = 8
_DIVE_SIZE = (1280, 720)
_WARM_UP_FRAMES = 2
_FEWEST_FRAMES = 3
# Thread pools spin for a moment after their work, which would slow whichever method is timed next.
_PAUSE = 0.005
# It ends by itself if the benchmark is killed.
_SPIN = "import os, sys\nprint(flush=True)\nwhile os.getppid() == int(sys.argv[1]): sum(range(100_000))"


@dataclass
class Timing:
    size: str
    method: str
    device: str
    frames: int
    median_ms: float
    p99_ms: float
    ratio_to_clahe: float


def parse_size(text: str) -> tuple[int, int]:
    try:
        width, height = map(int, text.lower().split("x"))
    except ValueError:
        raise EnhanceError(f"'{text}' is not a size such as 1280x720") from None
    check_size(width, height)
    return width, height


def load_footage(source: Path | None) -> list[Frame]:
    """A few consecutive frames of a recording's first camera, or of the simulated dive."""
    if source is None:
        dive = Dive(*_DIVE_SIZE)
        return [dive.frame(index / RATE) for index in range(_FOOTAGE_FRAMES)]
    footage = [shot.rgb for shot in islice(open_cameras(source)[0].frames(), _FOOTAGE_FRAMES)]
    if not footage:
        raise EnhanceError(f"{source} holds no readable frame")
    return footage


def time_streams(
    models: Sequence[Method], footage: Sequence[Frame], size: tuple[int, int], *, frames: int, seconds: float
) -> list[Timing]:
    """Time CLAHE and each model in turn on every frame, so that all meet the same load and clock speed.

    A slow model stops early, once it has used `seconds`. Its ratio is to CLAHE on the frames that both saw.
    """
    resized = [np.asarray(cv2.resize(frame, size), np.uint8) for frame in footage]
    there_and_back = cycle(resized + resized[-2:0:-1])  # looping to the start would be a scene cut
    methods = [CLAHE, *models]
    streams = [method.start() for method in methods]
    spent: list[list[float]] = [[] for _ in methods]
    random = np.random.default_rng(0)
    for index, frame in enumerate(islice(there_and_back, _WARM_UP_FRAMES + frames)):
        running = [
            at for at in range(1, len(methods)) if len(spent[at]) < _FEWEST_FRAMES or sum(spent[at]) < seconds
        ]
        if models and not running:
            break
        # The first to see a frame fetches it into the cache for the others, so the order is shuffled.
        for at in random.permutation([0, *running]):
            time.sleep(_PAUSE)
            start = time.perf_counter()
            streams[at](frame, index / RATE)
            if index >= _WARM_UP_FRAMES:
                spent[at].append(time.perf_counter() - start)
    return [
        Timing(
            "{}x{}".format(*size),
            method.name,
            method.device,
            len(times),
            median_ms=1000 * float(np.median(times)),
            p99_ms=1000 * float(np.percentile(times, 99)),
            ratio_to_clahe=float(np.median(times) / np.median(spent[0][: len(times)])),
        )
        for method, times in zip(methods, spent, strict=True)
    ]


def time_quality_scores(rgb: Frame, repeats: int) -> float:
    """The median time of UIQM plus UCIQE at 256x256, in milliseconds."""
    small = metrics.at_scoring_size(rgb)
    times = timeit.repeat(lambda: (metrics.uiqm(small), metrics.uciqe(small)), number=1, repeat=repeats + 1)
    return 1000 * float(np.median(times[1:]))


@contextmanager
def busy_core() -> Iterator["subprocess.Popen[bytes]"]:
    """Keep one core at work in another process, as the rest of a vehicle's software does."""
    with subprocess.Popen(
        [sys.executable, "-Sc", _SPIN, str(os.getpid())], stdout=subprocess.PIPE
    ) as spinner:
        try:
            spinner.stdout.readline()  # type: ignore[union-attr]
            yield spinner
        finally:
            spinner.kill()


def describe_machine() -> dict[str, str | int]:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)", cpuinfo.read_text(), re.M) if cpuinfo.exists() else None
    return {
        "cpu": named[1] if named else platform.machine(),
        "cores": cv2.getNumberOfCPUs(),
        "python": platform.python_version(),
        "opencv": cv2.__version__,
        "opencv_threads": cv2.getNumThreads(),
        "onnxruntime": onnxruntime.__version__,
    }
