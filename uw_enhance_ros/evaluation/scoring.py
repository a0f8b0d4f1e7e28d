"""Running every method on the same frames, and scoring each result."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import methodcaller

import cv2
import numpy as np

from uw_enhance_ros import metrics
from uw_enhance_ros.evaluation.appearance import appearance, sharpness
from uw_enhance_ros.evaluation.gallery import Gallery
from uw_enhance_ros.evaluation.intervals import Estimate, estimate
from uw_enhance_ros.evaluation.methods import RAW, Method
from uw_enhance_ros.evaluation.overview import Overview, look_over
from uw_enhance_ros.evaluation.progress import Progress, unseen
from uw_enhance_ros.evaluation.sampling import Excerpt
from uw_enhance_ros.evaluation.scores import ScoredFrame, Scores
from uw_enhance_ros.evaluation.shown import Shown
from uw_enhance_ros.evaluation.tracking import TrackingScorer
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import Shot
from uw_enhance_ros.metrics.flicker import flicker_thumbnail
from uw_enhance_ros.metrics.markers import count_markers
from uw_enhance_ros.metrics.matching import Grey, tracker_view
from uw_enhance_ros.metrics.reference import SSIM_WINDOW

_MOST_PIXELS_IN_PARALLEL = 10_000_000  # SSIM holds about ten float planes for each method


@dataclass
class ScoredExcerpt:
    excerpt: Excerpt
    methods: dict[str, Method]
    overview: Overview
    frames: list[ScoredFrame]
    gallery: Gallery

    def frames_for(self, score: str) -> list[ScoredFrame]:
        return self.overview.drift if score == "drift" else self.frames

    def block_for(self, score: str) -> int:
        """How many neighbouring values count as one piece of evidence."""
        return self.excerpt.drift_lag if score == "drift" else self.excerpt.block

    def column(self, method: str, score: str) -> np.ndarray:
        """One value for each frame, NaN where there is none."""
        return np.array([frame.scores[method].get(score, np.nan) for frame in self.frames_for(score)])

    def estimate(self, method: str, score: str, quantile: float | None = None) -> Estimate | None:
        return estimate(self.column(method, score), block=self.block_for(score), quantile=quantile)


class _Run:
    """One method on consecutive frames of one size, or on one still. Each frame is enhanced, then scored."""

    output: Frame
    _milliseconds: float

    def __init__(self, method: Method, overview: Overview, shown: Shown, *, sequence: bool) -> None:
        self._stream = method.start(sequence=sequence)
        self._overview, self._shown = overview, shown
        self._tracking = TrackingScorer() if sequence else None
        self._thumbnails: tuple[Frame, Frame] | None = None

    def enhance(self, shot: Shot) -> None:
        start = time.perf_counter()
        self.output = self._stream(shot.rgb, shot.stamp)
        self._milliseconds = 1000 * (time.perf_counter() - start)

    def score(self, raw_thumbnail: Frame, reference: Frame | None) -> Scores:
        scene = self._shown.blanked(self.output)
        view = tracker_view(scene)
        scores = {"ms": self._milliseconds, **_viewing_scores(scene, view, self._shown)}
        if reference is not None:
            scores |= _reference_scores(self.output, reference, self._shown)
        usable = self._overview.usable(view, self._shown)
        if families := self._overview.marker_families:
            scores["markers"] = count_markers(view, families, usable=usable)
        if self._tracking:
            scores |= self._flicker(raw_thumbnail, flicker_thumbnail(scene))
            scores |= self._tracking.score(view, usable)
        return scores

    def _flicker(self, raw: Frame, output: Frame) -> Scores:
        before, self._thumbnails = self._thumbnails, (raw, output)
        return {"flicker": metrics.added_flicker((before[0], raw), (before[1], output))} if before else {}


def score_excerpt(
    excerpt: Excerpt, methods: Sequence[Method], *, progress: Progress = unseen
) -> ScoredExcerpt:
    """`methods` starts with the raw frame."""
    overview, frames = look_over(excerpt, methods, progress), list[ScoredFrame]()
    count, run_number, expected = len(excerpt.chosen), -1, None
    gallery = Gallery("psnr" if excerpt.references else "uciqe", count, overview.fixed)
    with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
        for shot, reference in progress(excerpt.frames(), count, description=excerpt.camera.name):
            if not excerpt.sequence or (shot.index, shot.rgb.shape) != expected:
                run_number += 1
                shown = Shown(excerpt.mask, shot.rgb)
                runs = {each.name: _Run(each, overview, shown, sequence=excerpt.sequence) for each in methods}
            expected = shot.index + 1, shot.rgb.shape
            # Enhancing is timed, so it has the machine to itself. Scoring costs more, and is shared out.
            for run in runs.values():
                run.enhance(shot)
            score = methodcaller("score", flicker_thumbnail(shown.blanked(shot.rgb)), reference)
            parallel = shot.rgb[..., 0].size <= _MOST_PIXELS_IN_PARALLEL
            results = pool.map(score, runs.values()) if parallel else map(score, runs.values())
            scores = dict(zip(runs, results, strict=True))
            scores[RAW.name]["ms"] = 0
            frames.append(ScoredFrame(shot.index, shot.name, shot.stamp, run_number, scores))
            gallery.offer(shot.name, {name: run.output for name, run in runs.items()}, reference, scores)
    return ScoredExcerpt(excerpt, {method.name: method for method in methods}, overview, frames, gallery)


def _viewing_scores(scene: Frame, view: Grey, shown: Shown) -> Scores:
    small = metrics.at_scoring_size(scene)
    looks = appearance(small, shown.at(*small.shape[:2]))
    return {
        "uiqm": metrics.uiqm(small),
        "uciqe": metrics.uciqe(small),
        **looks,
        "sharpness": sharpness(view, shown.at(*view.shape)),
    }


def _reference_scores(output: Frame, reference: Frame, shown: Shown) -> Scores:
    scene = shown.at(*output.shape[:2])
    psnr, rmse = metrics.psnr(output, reference, mask=scene), metrics.rmse(output, reference, mask=scene)
    scores = {"psnr": min(psnr, metrics.PSNR_CAP), "rmse": rmse}
    if min(output.shape[:2]) >= SSIM_WINDOW:
        scores["ssim"] = metrics.ssim(output, reference, mask=scene)
    return scores
