"""The scores that say what trackers and marker detectors get from one method's frames."""

from collections import deque

from uw_enhance_ros.evaluation.scores import Scores
from uw_enhance_ros.metrics import matching
from uw_enhance_ros.metrics.matching import Features, Grey, orb_features, verified_matches

GAPS = (1, 4, 8)
FLOW_FRAMES = 8
FEWEST_TO_TRACK = 30

#: Neighbouring frames say nearly the same, so only the matches that find poor frames are taken on each one.
_STRIDE = 4


class TrackingScorer:
    """Takes a tracker's view of each frame of one run in turn. They have one size."""

    def __init__(self) -> None:
        self._age = -1
        self._views: deque[Grey] = deque(maxlen=FLOW_FRAMES + 1)
        self._features: deque[Features] = deque(maxlen=max(GAPS))

    def score(self, view: Grey, usable: Grey | None) -> Scores:
        self._age += 1
        self._views.append(view)
        features, scores = orb_features(view, usable=usable), Scores()
        for gap in GAPS:
            if gap <= self._age and self._age % min(gap, _STRIDE) == 0:
                scores[f"matches_{gap}"] = verified_matches(self._features[-gap], features)
        self._features.append(features)
        if self._age:
            scores["poor"] = 100 * (scores["matches_1"] < FEWEST_TO_TRACK)
        if self._age % _STRIDE == 1:
            pair = self._views[-2], view
            usual = (orb_features(each, threshold=matching.USUAL_THRESHOLD, usable=usable) for each in pair)
            scores["matches_usual"] = verified_matches(*usual)
        if self._age and self._age % FLOW_FRAMES == 0:
            scores["followed"] = matching.followed_corners(self._views, usable=usable)
        return scores
