import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uw_enhance_ros.messages import BitDepth


def estimate(*frames):
    depth = BitDepth()
    for frame in frames:
        depth.observe(frame)
    return depth.bits


@given(st.sampled_from([10, 12, 14]), st.lists(st.tuples(st.integers(0, 23), st.integers(0, 31)), max_size=3))
def test_hot_pixels_do_not_count_and_saturate(bits, places):
    frame = np.full((24, 32), 2**bits - 9, np.uint16)
    for place in places:
        frame[place] = 65535
    assert estimate(frame) == bits
    assert all(BitDepth(bits).to_16_bits(frame)[place] == 65535 for place in places)


@pytest.mark.parametrize("stuck", [np.s_[0], np.s_[:, 7], np.s_[4:6, 4:6], np.s_[::5, ::5]])
def test_stuck_lines_and_clusters_do_not_count(stuck):
    frame = np.full((24, 32, 3), 3000, np.uint16)
    frame[stuck] = 65535
    assert estimate(frame) == 12


def test_a_hot_pixel_that_demosaicing_has_spread_does_not_count():
    mosaic = np.full((120, 160), 3000, np.uint16)
    mosaic[50, 50] = 65535
    assert estimate(cv2.cvtColor(mosaic, cv2.COLOR_BayerBG2RGB)) == 12


def test_a_small_lamp_counts_even_in_one_colour_of_a_mosaic():
    dark = np.full((480, 640), 100, np.uint16)
    lit = dark.copy()
    lit[100:106:2, 100:106:2] = 9000
    assert (estimate(dark), estimate(dark, lit, dark)) == (10, 14)
