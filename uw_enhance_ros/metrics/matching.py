"""What a visual tracker has to work with: matches and followed corners that survive a geometric check."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.frames import Frame, check_rgb

KEYPOINT_BUDGET = 1000
CORNER_BUDGET = 200
#: ORB's corner thresholds. At the low one a dim frame can fill the budget too, as in an adaptive tracker.
LOW_THRESHOLD, USUAL_THRESHOLD = 7, 20

_LONGEST_SIDE = 1280
_BORDER = 31  # ORB finds nothing this close to an edge
_DISTINCTNESS = 0.8
_TOLERANCE_PIXELS = 2.0
# A fundamental matrix fits any seven matches, so a handful proves nothing.
_FEWEST_VERIFIABLE = 15
_CORNER_QUALITY = 0.01  # as a share of the best corner's
_CORNERS_ACROSS = 32  # sets the least distance between corners
_RETURN_PIXELS = 0.5

Grey = NDArray[np.uint8]


class Features(NamedTuple):
    points: np.ndarray
    descriptors: np.ndarray


def tracker_view(rgb: Frame) -> Grey:
    """The frame in grey, shrunk by a whole factor if it is larger than trackers take."""
    check_rgb(rgb)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    factor = math.ceil(max(grey.shape) / _LONGEST_SIDE)
    size = [math.ceil(side / factor) for side in grey.shape[::-1]]
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)


def find_features(rgb: Frame) -> Features:
    """The frame's strongest ORB features, on the same budget for every frame."""
    return orb_features(tracker_view(rgb))


def orb_features(grey: Grey, *, threshold: int = LOW_THRESHOLD, usable: Grey | None = None) -> Features:
    """`find_features` on a tracker's view. `usable` has its size, and is 0 where nothing may be taken."""
    if min(grey.shape) > 2 * _BORDER:
        orb = cv2.ORB.create(KEYPOINT_BUDGET, edgeThreshold=_BORDER, fastThreshold=threshold)
        keypoints, descriptors = orb.detectAndCompute(grey, usable)
        if keypoints:
            return Features(np.array([keypoint.pt for keypoint in keypoints], np.float32), descriptors)
    return Features(np.empty((0, 2), np.float32), np.empty((0, 32), np.uint8))


def verified_matches(first: Features, second: Features) -> int:
    """How many features of two frames match and agree with one camera motion."""
    return _agreeing(*match_features(first, second))


def match_features(first: Features, second: Features) -> tuple[np.ndarray, np.ndarray]:
    """Where each match lies in the first frame and in the second, before any geometric check."""
    if min(len(first.points), len(second.points)) < _FEWEST_VERIFIABLE:
        return first.points[:0], second.points[:0]
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(first.descriptors, second.descriptors, k=2)
    distinct = [best for best, runner_up in candidates if best.distance < _DISTINCTNESS * runner_up.distance]
    # Where several features claim the same partner, the closest is written last and keeps it.
    partners = {match.trainIdx: match.queryIdx for match in sorted(distinct, key=lambda m: -m.distance)}
    return first.points[list(partners.values())], second.points[list(partners)]


def followed_corners(views: Sequence[Grey], *, usable: Grey | None = None) -> int:
    """How many of the first view's corners optical flow follows through them all, in one camera motion."""
    spacing = max(views[0].shape) / _CORNERS_ACROSS
    starts = points = cv2.goodFeaturesToTrack(views[0], CORNER_BUDGET, _CORNER_QUALITY, spacing, mask=usable)
    for before, after in pairwise(views):
        if points is None or len(points) < _FEWEST_VERIFIABLE:
            return 0
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points.copy())
        back, found_back, _ = cv2.calcOpticalFlowPyrLK(after, before, moved, moved.copy())
        returned = np.linalg.norm(back - points, axis=2) < _RETURN_PIXELS
        kept = np.all([found, found_back, returned], axis=0).ravel()
        starts, points = starts[kept], moved[kept]
    return _agreeing(starts, points)


def _agreeing(here: np.ndarray, there: np.ndarray) -> int:
    if len(here) < _FEWEST_VERIFIABLE:
        return 0
    # A still camera or a flat seabed leaves the fundamental matrix undetermined; a homography covers both.
    fits = (
        cv2.findFundamentalMat(here, there, cv2.FM_RANSAC, _TOLERANCE_PIXELS, 0.99),
        cv2.findHomography(here, there, cv2.RANSAC, _TOLERANCE_PIXELS, maxIters=300),
    )
    return max((int(np.count_nonzero(inliers)) for model, inliers in fits if model is not None), default=0)
