import numpy as np
import pytest

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.metrics import blink_flicker, psnr
from uw_enhance_ros.simulate.camera import to_grey


@pytest.fixture
def enhancer(shipped):
    return shipped("dembff")


def settled(enhancer, frame):
    stream = enhancer.stream()
    for index in range(5):
        stream(frame, 100 + index / 30)
    return stream


def nudged(frame):
    """Changed enough to change the correction, and too little to count as another scene."""
    return frame + np.array([2, 0, 1], np.uint8)


def test_a_blinking_light_leaves_the_rest_steady(enhancer):
    assert blink_flicker(enhancer.stream()) <= 0.3


def test_a_small_change_is_smoothed(enhancer, murky):
    frame = murky()
    assert not np.array_equal(settled(enhancer, frame)(nudged(frame), 100.2), enhancer(nudged(frame)))


@pytest.mark.parametrize("stamp", [0, 99, 103])
def test_a_stamp_that_jumps_starts_afresh(enhancer, murky, stamp):
    frame = murky()
    assert np.array_equal(settled(enhancer, frame)(nudged(frame), stamp), enhancer(nudged(frame)))


def test_a_size_change_starts_afresh(enhancer, murky):
    smaller = nudged(murky())[:-1]
    assert np.array_equal(settled(enhancer, murky())(smaller, 100.2), enhancer(smaller))


def test_no_smoothing_treats_each_frame_alone(enhancer, murky):
    stream = settled(enhancer, murky())
    stream.smoothing = 0
    assert np.array_equal(stream(nudged(murky()), 100.2), enhancer(nudged(murky())))


@pytest.mark.parametrize("channels", [[0, 1, 2], [0, 2, 1]], ids=["same water", "other water"])
def test_a_cut_settles_at_once(enhancer, murky, channels):
    other = murky(seed=5)[..., channels]
    assert psnr(settled(enhancer, murky())(other, 100.2), enhancer(other)) > 45


def test_stamps_stuck_at_zero_still_follow_the_scene(enhancer, murky):
    stream, frame = enhancer.stream(), nudged(murky())
    stream(murky(), 0)
    for _ in range(150):
        result = stream(frame, 0)
    assert psnr(result, enhancer(frame)) > 55


def test_a_pan_leaves_no_trail(enhancer, murky):
    scene, stream = murky(480, 240), enhancer.stream()
    for index in range(30):
        frame = scene[:, 4 * index : 4 * index + 320]
        result = stream(frame, index / 30)
    assert psnr(result, enhancer(frame)) > 30


def test_both_eyes_get_one_correction(enhancer, murky):
    left, right = murky(), murky()
    right[:, :60] //= 2
    enhanced_left, enhanced_right = enhancer.stream().pair(left, right, 0)
    assert np.array_equal(enhanced_left[:, 62:], enhanced_right[:, 62:])
    assert not np.array_equal(enhancer(left)[:, 62:], enhancer(right)[:, 62:])


def test_a_bad_stamp_is_refused_and_the_stream_carries_on(enhancer, murky):
    stream = enhancer.stream()
    with pytest.raises(EnhanceError, match="stamp"):
        stream(murky(), float("nan"))
    assert np.array_equal(stream(murky(), 1), enhancer(murky()))


def mean_colour(rgb):
    return rgb.mean(axis=(0, 1))


def test_a_longer_smoothing_follows_a_slow_change_more_slowly(enhancer, murky):
    frame, lags = murky(), []
    for smoothing in 0.2, 1, 10:
        stream = enhancer.stream(smoothing=smoothing)
        for index in range(60):
            greener = frame + np.array([0, index // 4, 0], np.uint8)
            result = stream(greener, index / 30)
        lags.append(np.abs(mean_colour(result) - mean_colour(enhancer(greener))).sum())
    assert 1.5 * lags[0] < lags[1] < 0.85 * lags[2]


@pytest.mark.parametrize("frames", [1, 6])
def test_a_lamp_settles_within_half_a_second(enhancer, murky, frames):
    stream, lit = enhancer.stream(smoothing=10), murky()
    for index in range(-10, 15):
        result = stream(
            (lit * np.clip(0.3 + 0.7 * (index + 1) / frames, 0.3, 1)).astype(np.uint8), index / 30
        )
    assert psnr(result, enhancer(lit)) > 38


def test_hold_freezes_the_correction_until_it_is_released(enhancer, murky):
    frame, other = murky(), murky(seed=5)[..., [0, 2, 1]] // 2
    stream = settled(enhancer, frame)
    stream.hold = True
    assert psnr(stream(other, 100.2), enhancer(other)) < 20
    # Also through a jump in time.
    assert psnr(stream(frame, 5), enhancer(frame)) > 55
    stream.hold = False
    assert psnr(stream(other, 5.1), enhancer(other)) > 45


def test_a_held_correction_leaves_no_stain_of_its_scene(enhancer, murky):
    frame = murky(320, 240)
    stream = settled(enhancer, frame)
    stream.hold = True
    flat = stream(np.full_like(frame, mean_colour(frame)), 100.2)
    assert flat.std(axis=(0, 1)).max() < 0.2 * enhancer(frame).std(axis=(0, 1)).max()


@pytest.mark.parametrize(
    "spoil", [np.zeros_like, to_grey, lambda rgb: rgb // 3, lambda rgb: np.full_like(rgb, 255)]
)
@pytest.mark.parametrize("good", [0, 1])
def test_one_bad_eye_leaves_the_other_right(enhancer, murky, spoil, good):
    stream, frame = enhancer.stream(), murky()
    stream.pair(frame, frame, 0)
    assert stream.eyes_agree
    eyes = [frame, spoil(frame)][:: 1 - 2 * good]
    results = stream.pair(*eyes, 0.1)
    assert not stream.eyes_agree and psnr(results[good], enhancer(frame)) > 50
    results = stream.pair(frame, frame, 0.2)
    assert stream.eyes_agree and np.array_equal(*results) and psnr(results[0], enhancer(frame)) > 35


def test_eyes_a_little_apart_in_place_and_exposure_agree(enhancer, murky):
    scene, stream = murky(360, 240), enhancer.stream()
    stream.pair(scene[:, :320], (scene[:, 40:] * (0.9, 0.9, 0.93)).astype(np.uint8), 0)
    assert stream.eyes_agree
