import numpy as np
import pytest

from uw_enhance_ros.metrics import find_features, verified_matches
from uw_enhance_ros.metrics.matching import KEYPOINT_BUDGET, Features, followed_corners, tracker_view


def matches(first, second):
    return verified_matches(find_features(first), find_features(second))


@pytest.mark.parametrize("shift", [0, 9])
def test_views_of_one_scene_match_within_the_budget(view, shift):
    assert 200 < matches(view(), view(shift)) <= KEYPOINT_BUDGET


def test_different_scenes_do_not_match(view):
    assert matches(view(), view(seed=1)) < 15


def test_noise_gives_keypoints_but_no_matches():
    first, second = np.random.default_rng(0).integers(0, 256, (2, 240, 320, 3), dtype=np.uint8)
    assert len(find_features(first).points) > 500
    assert matches(first, second) == 0


def test_matches_that_fit_no_camera_motion_are_dropped(view):
    features = find_features(view())
    scattered = Features(np.random.default_rng(0).permutation(features.points), features.descriptors)
    assert verified_matches(features, scattered) < 0.1 * len(features.points)


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 5000, 3), (63, 63, 3), (240, 320, 3)])
def test_blank_and_tiny_frames_have_no_matches(view, shape):
    assert matches(np.zeros(shape, np.uint8), view()) == 0


def test_corners_are_followed_through_a_pan_but_not_through_a_cut(view):
    pan = [tracker_view(view(3 * step)) for step in range(5)]
    assert followed_corners(pan) > 150
    assert followed_corners([*pan, tracker_view(view(15, seed=1))]) == 0
    assert followed_corners(pan, usable=np.zeros_like(pan[0])) == 0
