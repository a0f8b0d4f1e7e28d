"""A camera's earlier frames, aligned to its present one. What is brighter now than then may be snow."""

from collections import deque
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.frames import Frame

Homography = NDArray[np.float64]

#: The ages, in seconds, of the two frames that are wanted. Snow has moved by then, and little else has.
RECENT, OLDER = 0.06, 0.22
#: Frames are kept at most this often, which bounds the memory at any frame rate.
SPACING = 1 / 35
#: Motion is measured at half size, after taking out bright specks up to this wide, or it follows the snow.
SPECK = 5
CORNERS, FEWEST_CORNERS = 120, 12
#: In pixels at half size, for a corner that moved with the scene.
CORNER_ERROR = 0.7
#: Alignment has failed, as at a cut, if the frames still differ by this share of their contrast, plus noise.
MISMATCH, NOISE = 0.6, 1.5
#: Unless most corners agree on a motion, it may be the snow's, and must clearly lessen the difference.
MOST, CLEARLY = 0.7, 0.9
#: One place that differs by more levels than this counts no more, so that a fish does not decide.
OUTLIER = 12

_STILL: Homography = np.eye(3)
_TO_FULL_SIZE = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])


def _outline(rgb: Frame) -> Frame:
    """The scene without its particles, in grey and at half size."""
    grey = cv2.pyrDown(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    return cast(Frame, cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((SPECK, SPECK), np.uint8)))


def _warped(earlier: Frame, motion: Homography, later: Frame) -> Frame:
    """What the earlier frame did not see is taken from a later one."""
    if np.array_equal(motion, _STILL):
        return earlier
    result, size = later.copy(), later.shape[1::-1]
    return cast(Frame, cv2.warpPerspective(earlier, motion, size, result, borderMode=cv2.BORDER_TRANSPARENT))


def _tracked(before: Frame, after: Frame) -> tuple[Homography, float]:
    """The motion, and the share of the corners that agree with it."""
    # Halved again to find corners, which costs more than following them.
    corners = cv2.goodFeaturesToTrack(cv2.pyrDown(before), CORNERS, 0.003, 6)
    if corners is None or len(corners) < FEWEST_CORNERS:
        return _STILL, 0
    corners = corners * 2
    # The default threshold gives up on murky water.
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(17, 17), minEigThreshold=1e-6
    )
    followed = found.ravel() > 0
    if followed.sum() < FEWEST_CORNERS:
        return _STILL, 0
    motion, agreeing = cv2.findHomography(
        corners[followed], moved[followed], cv2.RANSAC, CORNER_ERROR, maxIters=200
    )
    if motion is None or agreeing.sum() < FEWEST_CORNERS:
        return _STILL, 0
    return np.asarray(motion, np.float64), float(agreeing.mean())


def _mismatch(first: Frame, second: Frame) -> float:
    """Apart from a change of exposure."""
    difference = cv2.subtract(first, second, dtype=cv2.CV_32F)
    return float(np.abs(difference - cv2.mean(difference)[0]).clip(max=OUTLIER).mean())


def _motion(before: Frame, after: Frame) -> Homography | None:
    """From one outline to the next, for full-size pixels. None if they do not show the same scene."""
    motion, mismatch = _STILL, _mismatch(before, after)
    tracked, agreeing = _tracked(before, after)
    remaining = _mismatch(_warped(before, tracked, after), after)
    if remaining < (1 if agreeing > MOST else CLEARLY) * mismatch:
        motion, mismatch = _TO_FULL_SIZE @ tracked @ np.linalg.inv(_TO_FULL_SIZE), remaining
    contrast = _mismatch(after, cast(Frame, cv2.blur(after, (41, 41))))
    return motion if mismatch < MISMATCH * contrast + NOISE else None


@dataclass
class _Kept:
    rgb: Frame
    age: float
    #: To the newest kept frame.
    motion: Homography


class Past:
    """For one eye of one stream."""

    def __init__(self) -> None:
        self._kept: deque[_Kept] = deque()  # the newest first
        self._outline: Frame | None = None

    def recall(self, rgb: Frame, elapsed: float) -> list[Frame] | None:
        """Take the present frame. Gives a recent and an older one aligned to it, then the recent as it was.

        The last one shows what is fixed to the camera. None at a start, a cut or a failed alignment.
        """
        outline, motion = _outline(rgb), None
        if self._outline is not None and self._kept[0].rgb.shape == rgb.shape and np.isfinite(elapsed):
            motion = _motion(self._outline, outline)
        if motion is None:
            self._kept.clear()
            motion = _STILL
        for kept in self._kept:
            kept.age += elapsed

        result = None
        if recent := next((kept for kept in self._kept if kept.age >= RECENT), None):
            wanted = max(OLDER, recent.age + RECENT)
            older = next((kept for kept in self._kept if kept.age >= wanted), self._kept[-1])
            aligned = _warped(recent.rgb, motion @ recent.motion, rgb)
            result = [aligned, _warped(older.rgb, motion @ older.motion, aligned), recent.rgb]
            while self._kept[-1] is not older:
                self._kept.pop()

        if not self._kept or self._kept[0].age >= SPACING:
            for kept in self._kept:
                kept.motion = motion @ kept.motion
            self._kept.appendleft(_Kept(rgb.copy(), 0, _STILL))
            self._outline = outline
        return result
