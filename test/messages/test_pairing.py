from hypothesis import given
from hypothesis import strategies as st

from uw_enhance_ros.messages.pairing import Pairer


def pairs(arrivals, tolerance):
    pairer = Pairer()
    return [pair for eye, stamp in arrivals if (pair := pairer.add(eye, stamp, stamp, tolerance))], pairer


def test_an_eye_may_lag_by_several_frames():
    assert pairs([(0, 0), (0, 33), (0, 66), (1, 0), (1, 33), (1, 66)], 0)[0] == [(0, 0), (33, 33), (66, 66)]


def test_a_lost_frame_never_pairs_neighbours_of_a_fast_camera():
    found, pairer = pairs([(0, 0), (1, 0), (0, 16), (1, 32), (0, 32)], 20)
    assert (found, pairer.unpaired) == ([(0, 0), (32, 32)], 1)


def test_pairing_survives_a_clock_that_loops():
    assert pairs([(0, 900), (1, 900), (0, 933), (1, 5), (0, 0)], 20)[0] == [(900, 900), (0, 5)]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 200))), st.integers(0, 30))
def test_pairs_are_within_tolerance_and_little_is_held(arrivals, tolerance):
    found, pairer = pairs(arrivals, tolerance)
    assert all(abs(left - right) <= tolerance for left, right in found)
    assert 0 <= len(arrivals) - 2 * len(found) - pairer.unpaired <= 16
