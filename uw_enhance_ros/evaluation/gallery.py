"""Keeping the few pictures that the report shows, in memory that does not grow with the recording."""

import base64
import math
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.evaluation.methods import RAW
from uw_enhance_ros.frames import Frame

_CANDIDATES = 24
_LONGEST_SIDE = 800
_TINT = np.array([127, 0, 127], np.uint8)  # added to half the brightness


class Example(NamedTuple):
    """One frame. Pictures are data URLs, and a gain is a method's score minus the raw frame's."""

    name: str
    pictures: dict[str, str]
    reference: str | None
    gains: dict[str, float]


class Gallery:
    """Holds each method's best and worst frame so far, and evenly spaced candidates for its typical one."""

    def __init__(self, score: str, expected_frames: int, fixed: NDArray[np.bool_] | None = None) -> None:
        self.score = score
        self.fixed_picture: str | None = None
        """The first frame, with what is fixed to the camera tinted."""
        self._fixed = fixed
        self._stride = math.ceil(expected_frames / _CANDIDATES)
        self._gains: list[dict[str, float]] = []
        self._candidates: list[Example] = []
        self._best: dict[str, Example] = {}
        self._worst: dict[str, Example] = {}

    def offer(
        self,
        name: str,
        outputs: dict[str, Frame],
        reference: Frame | None,
        scores: dict[str, dict[str, float]],
    ) -> None:
        if not self._gains and self._fixed is not None and self._fixed.any():
            small = cv2.resize(outputs[RAW.name], self._fixed.shape[::-1], interpolation=cv2.INTER_AREA)
            self.fixed_picture = _data_url(np.where(self._fixed[..., None], small // 2 + _TINT, small))
        raw = scores[RAW.name][self.score]
        gains = {method: own[self.score] - raw for method, own in scores.items()}
        records = [
            (holders, method)
            for holders, sign in ((self._best, 1), (self._worst, -1))
            for method, gain in gains.items()
            if method not in holders or sign * gain > sign * holders[method].gains[method]
        ]
        is_candidate = len(self._gains) % self._stride == 0
        self._gains.append(gains)
        if records or is_candidate:
            shown = outputs if is_candidate else {RAW.name, *(method for _, method in records)}
            pictures = {method: _data_url(outputs[method]) for method in shown}
            example = Example(name, pictures, None if reference is None else _data_url(reference), gains)
            for holders, method in records:
                holders[method] = example
            if is_candidate:
                self._candidates.append(example)

    def examples(self, method: str) -> dict[str, Example]:
        """The typical, best and worst frame for a method. A single frame is only typical."""
        middle = median(gains[method] for gains in self._gains)
        typical = min(self._candidates, key=lambda example: abs(example.gains[method] - middle))
        if len(self._gains) == 1:
            return {"Typical": typical}
        return {"Typical": typical, "Best": self._best[method], "Worst": self._worst[method]}


def _data_url(rgb: Frame) -> str:
    scale = min(1, _LONGEST_SIDE / max(rgb.shape))
    size = [math.ceil(side * scale) for side in rgb.shape[1::-1]]
    bgr = cv2.cvtColor(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    _, jpeg = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
