"""In a stream, uirnet removes what drifts and keeps what belongs to the scene."""

import tracemalloc

import cv2
import numpy as np
import pytest

from uw_enhance_ros.metrics import psnr
from uw_enhance_ros.pipeline.past import Past
from uw_enhance_ros.simulate.snow import DriftingSnow

#: Pixels a second.
PAN = 60


@pytest.fixture(scope="module")
def seabed(murky):
    scene = murky(420, 240)
    for centre, radius in ((150, 80), 2), ((220, 160), 5), ((280, 100), 9):
        cv2.circle(scene, centre, radius, (190, 235, 225), -1, cv2.LINE_AA)
    return lambda seconds: scene[:, round(PAN * seconds) :][:, :320]


def snowy(rgb, seconds, seed=0):
    return DriftingSnow(seed, density=0.6).over(rgb, 2 * seconds)


@pytest.mark.parametrize(
    "stamps",
    [np.arange(4) / 5, np.arange(16) / 30, np.arange(31) / 60, np.array([0, 1, 2, 9, 10, 15]) / 30],
    ids=["5 Hz", "30 Hz", "60 Hz", "dropped frames"],
)
def test_snow_goes_and_pale_objects_stay_at_any_rate(shipped, seabed, stamps):
    clear, cleaned = shipped("uirnet").stream(), shipped("uirnet").stream()
    for stamp in stamps:
        frame = snowy(seabed(stamp), stamp)
        kept, result = clear(seabed(stamp), stamp), cleaned(frame, stamp)
    assert psnr(result, seabed(stamp)) > psnr(frame, seabed(stamp)) + 4
    assert np.abs(kept.astype(int) - seabed(stamp)).max() <= 3


def test_text_that_is_fixed_to_the_camera_stays(shipped, seabed):
    stream = shipped("uirnet").stream()
    for stamp in np.arange(12) / 30:
        frame = cv2.putText(seabed(stamp).copy(), "ALT 2.1 m", (20, 200), 0, 0.5, (255, 255, 255), 1)
        result = stream(frame, stamp)
    assert psnr(result, frame) > 48


def test_a_start_a_cut_and_a_jump_in_time_leave_everything_in(shipped, seabed, murky):
    stream, other = shipped("uirnet").stream(), snowy(murky(320, 240, seed=3), 0, seed=1)
    assert np.array_equal(stream(other, 0), other)
    for stamp in np.arange(1, 12) / 30:
        frame = snowy(seabed(stamp), stamp)
        result = stream(frame, stamp)
        assert np.array_equal(result, frame) == (stamp < 0.09)
    assert np.array_equal(stream(frame, 9), frame)


def test_a_dark_swimmer_leaves_no_ghost(shipped, seabed):
    stream = shipped("uirnet").stream()
    for index in range(12):
        frame = cv2.ellipse(seabed(0).copy(), (40 + 12 * index, 120), (30, 12), 0, 0, 360, (10, 30, 30), -1)
        result = stream(frame, index / 30)
    assert np.abs(result.astype(int) - frame).max() <= 12 and psnr(result, frame) > 50


def test_each_eye_has_its_own_past(shipped, seabed):
    pair, alone = shipped("uirnet").stream(), shipped("uirnet").stream()
    for stamp in np.arange(8) / 30:
        left, right = snowy(seabed(stamp), stamp), snowy(seabed(stamp + 0.4), stamp, seed=1)
        together, single = pair.pair(left, right, stamp)[1], alone(right, stamp)
    assert np.array_equal(together, single) and not np.array_equal(single, right)


@pytest.mark.parametrize("colour", [(5, 5, 5), (128, 128, 128), (20, 80, 100)])
@pytest.mark.parametrize("size", [(240, 320), (720, 1280)])
def test_a_flat_frame_comes_back_flat(shipped, colour, size):
    frame, stream = np.full((*size, 3), colour, np.uint8), shipped("uirnet").stream()
    results = [shipped("uirnet")(frame), *(stream(frame, stamp) for stamp in (0, 0.1, 0.3))]
    assert all(np.array_equal(result, frame) for result in results)


def test_the_past_is_aligned_to_the_scene_and_not_to_the_snow(seabed):
    past = Past()
    for stamp in np.arange(12) / 30:
        recalled = past.recall(snowy(seabed(stamp), stamp), 1 / 30)
    recent, older, unmoved = (np.median(cv2.absdiff(frame, seabed(stamp))) for frame in recalled)
    assert max(recent, older) <= 1 and unmoved > 3


def test_memory_is_bounded_at_any_frame_rate(murky):
    past, frame = Past(), murky(96, 64)
    tracemalloc.start()
    for _ in range(600):
        past.recall(frame, 1 / 500)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 16 * frame.nbytes
