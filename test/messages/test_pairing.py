import pytest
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


@pytest.mark.parametrize("rate", [2, 30, 120])
@pytest.mark.parametrize("late", [0, 1])
def test_an_eye_that_is_a_second_late_still_pairs(rate, late):
    stamps = [index * 10**9 // rate for index in range(3 * rate)]
    timed = sorted((stamp + (eye == late) * 10**9, eye, stamp) for eye in (0, 1) for stamp in stamps)
    found, pairer = pairs([arrival[1:] for arrival in timed], 2e7)
    assert (found, pairer.unpaired) == ([(stamp, stamp) for stamp in stamps], 0)


@pytest.mark.parametrize(("step", "kept"), [(10**9 // 30, 38), (0, 8), (-1, 8), (1, 256)])
def test_little_is_held_of_an_eye_whose_partner_is_dead(step, kept):
    assert pairs([(0, index * step) for index in range(1000)], 0)[1].unpaired == 1000 - kept


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 200))), st.integers(0, 30))
def test_every_frame_leaves_once_and_in_order(arrivals, tolerance):
    left = ([], [])
    pairer = Pairer(lambda eye, number: left[eye].append(number))
    for number, (eye, stamp) in enumerate(arrivals):
        if pair := pairer.add(eye, stamp, number, tolerance):
            assert abs(arrivals[pair[0]][1] - arrivals[pair[1]][1]) <= tolerance
            left[0].append(pair[0]), left[1].append(pair[1])
    pairer.drain()
    for side in (0, 1):
        assert left[side] == [number for number, (eye, _) in enumerate(arrivals) if eye == side]
