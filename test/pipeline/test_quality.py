"""Floors under the shipped weights, on validation pictures. docs/results.md has the full figures."""

import cv2
import numpy as np
import pytest

from uw_enhance_ros.media.images import list_images, read_rgb
from uw_enhance_ros.metrics import effect, mean_psnr, psnr
from uw_enhance_ros.simulate import camera, snow


@pytest.fixture(scope="module")
def pictures(data):
    def read(folder):
        paths = list_images(data / folder)
        return [read_rgb(path) for path in (paths[::5] if len(paths) > 5 else paths)]

    return read


def score(enhancer, inputs, targets):
    return mean_psnr([psnr(enhancer(source), target) for source, target in zip(inputs, targets, strict=True)])


def gain(enhancer, inputs, targets):
    return score(enhancer, inputs, targets) - score(lambda frame: frame, inputs, targets)


@pytest.mark.parametrize(("model", "floor"), [("dembff", 3), ("dembff-lsui", 6)])
def test_dembff_corrects_real_water_and_leaves_good_pictures(shipped, pictures, model, floor):
    targets = pictures("lsui/val/target")
    assert gain(shipped(model), pictures("lsui/val/input"), targets) > floor
    assert score(shipped(model), targets, targets) > 30


@pytest.mark.parametrize("model", ["dembff", "student"])
def test_robots_frames_gain_contrast(shipped, pictures, model):
    def contrast(rgb):
        grey = rgb.mean(axis=2)
        return np.abs(cv2.GaussianBlur(grey, (0, 0), 2) - cv2.GaussianBlur(grey, (0, 0), 16)).mean()

    gains = [contrast(shipped(model)(rgb)) / contrast(rgb) for rgb in pictures("vehicle/stills")]
    assert np.median(gains) > 1.4 and np.percentile(gains, 25) > 1.15


@pytest.mark.parametrize("model", ["dembff", "student"])
@pytest.mark.parametrize(("level", "noise"), [(0, 0), (255, 0), (5, 2)])
def test_a_frame_with_nothing_in_it_stays_as_it_is(shipped, model, level, noise):
    frame = camera.add_noise(np.full((240, 320, 3), level, np.uint8), noise, np.random.default_rng(0))
    assert np.abs(shipped(model)(frame).astype(int) - frame).mean() < 2


def test_dembff_corrects_more_as_the_water_thickens_and_never_jumps(shipped, pictures):
    for clear in pictures("lsui/val/target")[:5]:
        veiled = [
            (clear + (np.array([30, 140, 130]) - clear) * share).astype("u1") for share in np.arange(14) / 20
        ]
        effects = np.array([effect(rgb, shipped("dembff")(rgb)) for rgb in veiled])
        assert effects[-1] > effects[0] + 10 and np.abs(np.diff(effects)).max() < 12


def test_dembff_sharpens_blur_and_not_noise(shipped, pictures):
    targets, rng = pictures("lsui/val/target"), np.random.default_rng(0)
    # Some references are dim, and are rightly recoloured.
    targets = [target for target in targets if psnr(shipped("dembff")(target), target) > 35]
    assert len(targets) > 10
    assert gain(shipped("dembff"), [camera.defocus(target, 1) for target in targets], targets) > 1
    noisy = [camera.add_noise(target, 6, rng) for target in targets]
    detail = [
        np.abs(np.diff(frames, axis=2).view(np.int8)).mean()
        for frames in (noisy, [*map(shipped("dembff"), noisy)])
    ]
    assert detail[1] < 1.05 * detail[0]


@pytest.mark.parametrize(
    "folder", ["unpaired/oceandark", "unpaired/marine_snow", "sequences/subvo", "haze/val/target"]
)
def test_dembff_adds_no_red_cast_under_lamps_or_in_air(shipped, pictures, folder):
    def redness(frame):
        return frame[..., 0].mean() - frame[..., 1].mean()

    for frame in pictures(folder):
        assert redness(shipped("dembff")(frame)) < max(redness(frame), 0) + 8


def test_dembff_adds_no_red_cast_through_a_red_filter(shipped, pictures):
    filtered = [(frame * (1, 0.75, 0.7)).astype(np.uint8) for frame in pictures("lsui/val/target")]
    before, after = (
        np.mean(frames, axis=(0, 1, 2)) for frames in (filtered, [*map(shipped("dembff"), filtered)])
    )
    assert after[0] / after[1] <= 1.02 * before[0] / before[1]


@pytest.mark.parametrize(("task", "floor"), [(1, 4.0), (2, 6.5)])
def test_uirnet_removes_snow(shipped, pictures, task, floor):
    targets, rng = pictures("lsui/val/target"), np.random.default_rng(0)
    snowy = [snow.add_particles(target, snow.msrb_particles(task, 256, 256, rng)) for target in targets]
    assert gain(shipped("uirnet"), snowy, targets) > floor


def test_uirnet_leaves_clear_pictures(shipped, pictures):
    targets = pictures("lsui/val/target")
    assert score(shipped("uirnet"), targets, targets) > 44


def test_uirnet_leaves_no_dark_holes_in_large_frames(shipped):
    water = np.full((1080, 1920, 3), (30, 80, 100), np.uint8)
    snowy = snow.DriftingSnow().over(water, 0)
    cleaned = shipped("uirnet")(snowy)
    assert psnr(cleaned, water) > psnr(snowy, water) + 6
    assert ((water.astype(int) - cleaned).max(axis=2) > 12).mean() < 1e-4


@pytest.mark.parametrize(("task", "floor"), [("lsui", 3), ("haze", 7), ("rain", 2.5)])
def test_the_student_does_each_task_and_leaves_good_pictures(shipped, pictures, task, floor):
    targets = pictures(f"{task}/val/target")
    assert gain(shipped("student"), pictures(f"{task}/val/input"), targets) > floor
    assert score(shipped("student"), targets, targets) > 30


def test_the_student_removes_snow_with_or_without_a_cast(shipped, pictures):
    student, rng = shipped("student"), np.random.default_rng(0)
    murky, targets = pictures("lsui/val/input"), pictures("lsui/val/target")
    snowy, both = (
        [snow.add_particles(rgb, snow.msrb_particles(2, 256, 256, rng)) for rgb in frames]
        for frames in (targets, murky)
    )
    assert gain(student, snowy, targets) > 4
    assert score(student, both, targets) > score(shipped("dembff"), both, targets) + 1
