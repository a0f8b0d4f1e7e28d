"""A first look at a camera, before its frames are scored: what is fixed to it, its markers, and drift."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.evaluation.methods import Method
from uw_enhance_ros.evaluation.progress import Progress
from uw_enhance_ros.evaluation.sampling import Excerpt
from uw_enhance_ros.evaluation.scores import ScoredFrame, Scores
from uw_enhance_ros.evaluation.shown import Shown
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import Shot
from uw_enhance_ros.media.sampling import spread
from uw_enhance_ros.metrics import added_drift
from uw_enhance_ros.metrics.fixed import FixedFinder
from uw_enhance_ros.metrics.markers import FamilyFinder
from uw_enhance_ros.metrics.matching import Grey, tracker_view
from uw_enhance_ros.pipeline.mask import Mask

_VIEWS = 24  # searched for what is fixed, and for markers
_MASK_MARGIN = 23  # pixels across
_DRIFT_SIDE = 256  # colour models look no closer, and at this size whole seconds of footage cost little


@dataclass
class Overview:
    fixed: NDArray[np.bool_] | None
    """What is fixed to the camera. None if the footage cannot tell."""
    marker_families: list[str]
    drift: list[ScoredFrame]
    """The frames of the spans, whose only score is drift."""

    def usable(self, view: Grey, shown: Shown) -> Grey | None:
        """For a tracker's view, 255 where features may be taken. None means everywhere."""
        scene = shown.at(*view.shape)
        if self.fixed is None and scene is None:
            return None
        usable = np.full_like(view, 255)
        if scene is not None:  # A corner just beside the mask is made by its edge.
            usable = np.asarray(cv2.erode(scene, np.ones((_MASK_MARGIN,) * 2, np.uint8)), np.uint8)
        if self.fixed is not None:
            usable[cv2.resize(self.fixed.astype(np.uint8), view.shape[::-1]) > 0] = 0
        return usable


class _Span:
    """Every method on some seconds of small frames. `lag` of them make a second."""

    def __init__(self, methods: Sequence[Method], lag: int, mask: Mask | None) -> None:
        self._mask = mask
        self._streams = {method.name: method.start() for method in methods}
        self._past: deque[tuple[Frame, dict[str, Frame]]] = deque(maxlen=lag)

    def score(self, shot: Shot) -> dict[str, Scores]:
        scale = min(1, _DRIFT_SIDE / max(shot.rgb.shape))
        size = [max(round(side * scale), 1) for side in shot.rgb.shape[1::-1]]
        raw = np.asarray(cv2.resize(shot.rgb, size), np.uint8)
        shown = Shown(self._mask, raw)
        outputs = {name: shown.blanked(stream(raw, shot.stamp)) for name, stream in self._streams.items()}
        raw = shown.blanked(raw)
        scores: dict[str, Scores] = {name: {} for name in outputs}
        if len(self._past) == self._past.maxlen:
            raw_before, before = self._past[0]
            for name, output in outputs.items():
                scores[name]["drift"] = added_drift((raw_before, raw), (before[name], output))
        self._past.append((raw, outputs))
        return scores


def look_over(excerpt: Excerpt, methods: Sequence[Method], progress: Progress) -> Overview:
    spans = excerpt.spans
    span_of = {index: number for number, span in enumerate(spans) for index in span}
    # Views come from frames that are read anyway, since reaching a frame of a video costs the most.
    candidates = list(span_of) or excerpt.chosen
    views = {candidates[place] for place in spread(len(candidates), _VIEWS)}
    wanted = views | span_of.keys()

    fixed, markers, drift = FixedFinder(), FamilyFinder(), list[ScoredFrame]()
    shots = excerpt.camera.frames(wanted.__contains__)
    for shot in progress(shots, len(wanted), description=f"{excerpt.camera.name}: first look"):
        if shot.index in views:
            scene = Shown(excerpt.mask, shot.rgb).blanked(shot.rgb)
            markers.add(tracker_view(scene))
            if excerpt.sequence:
                fixed.add(scene)
        if (number := span_of.get(shot.index)) is not None:
            if not drift or drift[-1].run != number:
                span = _Span(methods, excerpt.drift_lag, excerpt.mask)
            drift.append(ScoredFrame(shot.index, shot.name, shot.stamp, number, span.score(shot)))
    return Overview(fixed.fixed(), markers.families(), drift)
