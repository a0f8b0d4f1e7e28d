import cv2
import numpy as np
import pytest

from uw_enhance_ros import Enhancer
from uw_enhance_ros.metrics.matching import USUAL_THRESHOLD, orb_features, tracker_view, verified_matches

clahe, stretch, track = (Enhancer(name, device="cpu") for name in ("clahe", "stretch", "track"))


def dull():
    return np.random.default_rng(0).integers((10, 80, 100), (50, 140, 200), (256, 256, 3)).astype(np.uint8)


def test_clahe_equalises_lightness_alone():
    lab = cv2.cvtColor(dull(), cv2.COLOR_RGB2Lab)
    lab[..., 0] = cv2.createCLAHE(2, (8, 8)).apply(lab[..., 0])
    assert np.array_equal(clahe(dull()), cv2.cvtColor(lab, cv2.COLOR_Lab2RGB))


def test_stretch_fills_each_channel_and_ignores_outliers():
    rgb = dull()
    rgb[0, :2] = [[0, 0, 0], [255, 255, 255]]
    low, high = np.percentile(rgb, [0.5, 99.5], axis=(0, 1))
    assert stretch(rgb) == pytest.approx(np.clip((rgb - low) / (high - low) * 255, 0, 255), abs=1.5)


def test_stretch_leaves_a_flat_frame_alone():
    flat = np.full((3, 5, 3), (0, 90, 255), np.uint8)
    assert np.array_equal(stretch(flat), flat)


def test_a_stream_smooths_the_stretch_when_a_glint_appears(murky):
    plain, stream = murky(), stretch.stream()
    glinting = plain.copy()
    glinting[:16, :16] = 255
    before, after = stream(plain, 0), stream(glinting, 1 / 30)
    far = np.s_[60:, 80:]
    assert (
        cv2.absdiff(before, after)[far].mean() < 2 < 30 < cv2.absdiff(before, stretch(glinting))[far].mean()
    )


@pytest.mark.parametrize("model", ["clahe", "stretch", "track", "clahe+stretch"])
def test_deep_frames_and_masks_work_as_for_any_model(murky, model):
    rgb, mask = murky(), np.full((120, 160), 255, np.uint8)
    deep = Enhancer(model)(rgb.astype(np.uint16) * 257)
    assert deep.dtype == np.uint16
    assert np.abs(deep / 257 - Enhancer(model)(rgb)).mean() < 2
    mask[80:, 50:100] = 0
    masked, gripper = Enhancer(model, mask=mask), rgb.copy()
    gripper[mask == 0] = (255, 120, 0)
    assert np.array_equal(masked(gripper)[mask == 0], gripper[mask == 0])
    assert np.array_equal(masked(gripper)[:78], masked(rgb)[:78])


def seabed(shift, seed):
    """Faint texture that moves by `shift`, under a lamp and a sensor's noise that do not."""
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 35, (240, 400)), (0, 0), 2)
    lamp = np.exp(-np.square(np.linspace(-1, 1, 320)))
    light = (lamp * (100 + texture[:, shift : shift + 320]))[..., None] * (0.3, 1, 0.9)
    return np.random.default_rng(seed).normal(light, 1).clip(0, 255).astype(np.uint8)


def test_track_gives_a_default_detector_more_than_clahe_does():
    def matches(enhance):
        views = (tracker_view(enhance(seabed(shift, shift))) for shift in (0, 40))
        return verified_matches(*(orb_features(view, threshold=USUAL_THRESHOLD) for view in views))

    assert matches(track) > 2 * matches(clahe) + 100


def test_track_moves_no_pixel():
    raw = seabed(0, 0)
    views = (np.float32(tracker_view(rgb)) for rgb in (raw, track(raw)))
    shift, _ = cv2.phaseCorrelate(*views, cv2.createHanningWindow((320, 240), cv2.CV_32F))
    assert shift == pytest.approx((0, 0), abs=0.05)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("sigma", [0, 2])
def test_track_finds_nothing_in_open_water(sigma, channels):
    noise = np.random.default_rng(0).normal(0, sigma, (480, 640, channels))
    view = tracker_view(track(np.rint(noise + np.array([30, 110, 130])).astype(np.uint8)))
    assert view.std() <= 1.5 * sigma
    assert len(orb_features(view, threshold=USUAL_THRESHOLD).points) < 20


def test_track_depends_on_neither_the_past_nor_the_other_eye():
    left, right, stream = seabed(0, 0), seabed(30, 1), track.stream()
    stream.pair(right, left, 0)
    assert np.array_equal(stream.pair(left, right, 0.03), [track(left), track(right)])
