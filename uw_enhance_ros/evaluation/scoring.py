"""Running every method on the same frames, and scoring each result."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import methodcaller
from typing import NamedTuple

import cv2
import numpy as np

from uw_enhance_ros import metrics
from uw_enhance_ros.evaluation.appearance import appearance
from uw_enhance_ros.evaluation.gallery import Gallery
from uw_enhance_ros.evaluation.intervals import Estimate, estimate
from uw_enhance_ros.evaluation.methods import RAW, Method
from uw_enhance_ros.evaluation.progress import Progress, unseen
from uw_enhance_ros.evaluation.sampling import Excerpt
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import Shot
from uw_enhance_ros.metrics.flicker import flicker_thumbnail
from uw_enhance_ros.metrics.matching import Features
from uw_enhance_ros.metrics.reference import SSIM_WINDOW

GAPS = (1, 4, 8)
FEWEST_TO_TRACK = 30

_MOST_PIXELS_IN_PARALLEL = 10_000_000  # SSIM holds about ten float planes for each method

Scores = dict[str, float]


class ScoredFrame(NamedTuple):
    number: int
    name: str
    stamp: float
    run: int
    scores: dict[str, Scores]
    """By method. A score that this frame cannot give is absent."""


@dataclass
class ScoredExcerpt:
    excerpt: Excerpt
    methods: list[str]
    frames: list[ScoredFrame]
    gallery: Gallery

    def column(self, method: str, score: str) -> np.ndarray:
        """One value for each frame, NaN where there is none."""
        return np.array([frame.scores[method].get(score, np.nan) for frame in self.frames])

    def estimate(self, method: str, score: str, quantile: float | None = None) -> Estimate | None:
        return estimate(self.column(method, score), block=self.excerpt.block, quantile=quantile)


class _Run:
    """One method on consecutive frames, or on one still. Each frame is enhanced, then scored."""

    output: Frame
    _milliseconds: float

    def __init__(self, method: Method, sequence: bool) -> None:
        self._stream = method.start(sequence=sequence)
        self._sequence = sequence
        self._features: deque[Features] = deque(maxlen=max(GAPS))
        self._thumbnails: tuple[Frame, Frame] | None = None

    def enhance(self, shot: Shot) -> None:
        start = time.perf_counter()
        self.output = self._stream(shot.rgb, shot.stamp)
        self._milliseconds = 1000 * (time.perf_counter() - start)

    def score(self, raw_thumbnail: Frame, reference: Frame | None) -> Scores:
        scores = {"ms": self._milliseconds, **_still_scores(self.output, reference)}
        if self._sequence:
            scores |= self._flicker(raw_thumbnail, flicker_thumbnail(self.output))
            scores |= self._matches(self.output)
        return scores

    def _flicker(self, raw: Frame, output: Frame) -> Scores:
        before, self._thumbnails = self._thumbnails, (raw, output)
        return {"flicker": metrics.added_flicker((before[0], raw), (before[1], output))} if before else {}

    def _matches(self, output: Frame) -> Scores:
        features = metrics.find_features(output)
        scores: Scores = {
            f"matches_{gap}": metrics.verified_matches(self._features[-gap], features)
            for gap in GAPS
            if gap <= len(self._features)
        }
        if scores:
            scores["poor"] = 100 * (scores["matches_1"] < FEWEST_TO_TRACK)
        self._features.append(features)
        return scores


def score_excerpt(
    excerpt: Excerpt, methods: Sequence[Method], *, progress: Progress = unseen
) -> ScoredExcerpt:
    """`methods` starts with the raw frame."""
    frames: list[ScoredFrame] = []
    count, run_number = len(excerpt.chosen), -1
    gallery = Gallery("psnr" if excerpt.references else "uciqe", count)
    with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
        for shot, reference in progress(excerpt.frames(), count, description=excerpt.camera.name):
            if not (excerpt.sequence and frames and shot.index == frames[-1].number + 1):
                run_number += 1
                runs = {method.name: _Run(method, excerpt.sequence) for method in methods}
            # Enhancing is timed, so it has the machine to itself. Scoring costs more, and is shared out.
            for run in runs.values():
                run.enhance(shot)
            score = methodcaller("score", flicker_thumbnail(shot.rgb), reference)
            parallel = shot.rgb[..., 0].size <= _MOST_PIXELS_IN_PARALLEL
            results = pool.map(score, runs.values()) if parallel else map(score, runs.values())
            scores = dict(zip(runs, results, strict=True))
            scores[RAW.name]["ms"] = 0
            frames.append(ScoredFrame(shot.index, shot.name, shot.stamp, run_number, scores))
            gallery.offer(shot.name, {name: run.output for name, run in runs.items()}, reference, scores)
    return ScoredExcerpt(excerpt, [method.name for method in methods], frames, gallery)


def _still_scores(output: Frame, reference: Frame | None) -> Scores:
    small = metrics.at_scoring_size(output)
    scores = {"uiqm": metrics.uiqm(small), "uciqe": metrics.uciqe(small), **appearance(output, small)}
    if reference is not None:
        scores["psnr"] = min(metrics.psnr(output, reference), metrics.PSNR_CAP)
        scores["rmse"] = metrics.rmse(output, reference)
        if min(output.shape[:2]) >= SSIM_WINDOW:
            scores["ssim"] = metrics.ssim(output, reference)
    return scores
