"""The whole of `uw-enhance bench`: speed by size, a GPU's agreement, flicker, and the cost of the scores."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import cv2
import numpy as np

from uw_enhance_ros.bench import timing
from uw_enhance_ros.evaluation.methods import Method, load_baselines, load_models
from uw_enhance_ros.evaluation.progress import Progress, unseen
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.metrics import blink_flicker

#: In 8-bit levels, for all but a hundredth of the values. A rounding that tips the other way before a
#: correction is multiplied by that correction's contrast, so single values can differ by more.
TOLERANCE = 2
_COMPARED_FRAMES = 3


@dataclass
class Agreement:
    """Whether a model on a GPU gives the pictures that it gives on the CPU."""

    size: str
    method: str
    p99_levels: float
    most_levels: int
    agrees: bool


@dataclass
class Benchmark:
    machine: dict[str, str | int]
    busy: bool
    speed: list[timing.Timing]
    agreement: list[Agreement]
    flicker: dict[str, float]
    uiqm_uciqe_ms: float


def run_benchmark(
    models: Sequence[Method],
    footage: Sequence[Frame],
    sizes: Sequence[tuple[int, int]],
    *,
    frames: int,
    seconds: float,
    busy: bool,
    progress: Progress = unseen,
) -> Benchmark:
    with timing.busy_core() if busy else nullcontext():
        speed = [
            row
            for size in progress(sizes, description="Timing")
            for row in timing.time_streams(models, footage, size, frames=frames, seconds=seconds)
        ]
        scores_ms = timing.time_quality_scores(footage[0], frames)
        flicker = {
            method.name: blink_flicker(method.start(), footage[0])
            for method in progress([*load_baselines(), *models], description="Flicker")
        }
    agreement = [
        compare_streams(model, on_cpu, footage, size)
        for model in models
        if model.device != "cpu"
        for on_cpu in load_models([model.node_arguments["model"]], device="cpu")
        for size in sizes
    ]
    return Benchmark(timing.describe_machine(), busy, speed, agreement, flicker, scores_ms)


def compare_streams(
    tried: Method, on_cpu: Method, footage: Sequence[Frame], size: tuple[int, int]
) -> Agreement:
    streams, differences = (tried.start(), on_cpu.start()), []
    for index, original in enumerate(footage[:_COMPARED_FRAMES]):
        frame = np.asarray(cv2.resize(original, size), np.uint8)
        differences.append(cv2.absdiff(*(stream(frame, index / timing.RATE) for stream in streams)))
    p99 = float(np.percentile(differences, 99))
    return Agreement("{}x{}".format(*size), tried.name, p99, int(np.max(differences)), p99 <= TOLERANCE)
