import numpy as np
import pytest

from uw_enhance_ros.metrics import added_drift, added_flicker, blink_flicker


def test_an_untouched_stream_shows_only_sensor_noise():
    stamps = []

    def untouched(rgb, stamp):
        stamps.append(stamp)
        return rgb

    # The mean absolute difference of two means of 1600 samples with sigma 2.
    assert blink_flicker(untouched) == pytest.approx(2 / 40 * 2 / np.sqrt(np.pi), rel=0.1)
    assert np.diff(stamps) == pytest.approx(1 / 30)


def test_a_gain_that_follows_the_brightest_pixel_flickers(view):
    assert blink_flicker(lambda rgb, stamp: (rgb * (255 / rgb.max())).astype(np.uint8), view()) > 5


def test_changes_while_settling_or_beside_the_light_do_not_count():
    def restless(rgb, stamp):
        output = rgb // 2 if stamp < 0.3 else rgb.copy()
        output[:, :160] = rgb[20, 20]
        return output

    assert blink_flicker(restless) < 0.07


def test_motion_and_a_fixed_correction_add_no_flicker(view):
    raw = view(), view(6) + 10
    assert added_flicker(raw, raw) == pytest.approx(0, abs=1e-4)
    assert added_flicker(raw, tuple((frame[..., ::-1] * 1.4).astype(np.uint8) for frame in raw)) < 0.1


def test_a_jump_in_the_output_is_measured_in_levels(view):
    assert added_flicker((view(), view(4)), (view(), view(4) + 5)) == pytest.approx(5, abs=0.4)


def test_evening_out_an_exposure_change_is_not_flicker(view):
    assert added_flicker((view(), view() + 20), (view(), view())) < 0.05


def test_flat_frames_give_a_finite_figure():
    black = np.zeros((1, 1, 3), np.uint8)
    assert added_flicker((black, black), (black, black + 3)) == pytest.approx(3, abs=0.2)


def test_drift_is_a_change_of_mapping_and_not_of_scene(view):
    def vivid(rgb):
        return np.clip(3.0 * rgb - 170, 0, 255).astype(np.uint8)

    raw = view(), view(40) + np.uint8(8)
    assert added_drift(raw, raw) == pytest.approx(0, abs=0.01)
    assert added_drift(raw, (vivid(raw[0]), vivid(raw[1]))) < 4  # of 24; clipping is why it is not 0
    assert added_drift(raw, (view(), view(40))) < 2  # it evened out the brighter exposure
    assert added_drift(raw, (raw[0], raw[1] + np.uint8([20, 0, 0]))) == pytest.approx(20, abs=1)
