import numpy as np
import pytest

from training.batches import in_two_views
from training.motion import MOTIONS, film
from training.recipe import Sampling
from training.targets import finish, label


def test_a_dim_reference_is_finished_to_the_full_range(murky):
    finished = finish(murky(), murky() // 2)
    low, high = np.percentile(finished, (0.5, 99.5), axis=(0, 1))
    assert low.max() < 30 and high.min() > 170


def test_a_label_brings_out_a_faint_object_without_making_a_ramp_of_the_water():
    ramp = np.linspace(-12, 12, 200)[:, None, None]
    water = np.broadcast_to(ramp + np.array([30, 150, 170]), (200, 300, 3)).astype(np.uint8)
    water[95:105, 145:155] += 8
    target = label(water, water).astype(int)
    assert (target[100, 150] - target[100, 60]).mean() > 18
    assert np.ptp(target[:, 30], axis=0).max() < 2.2 * 24
    assert (target[..., 0] + target[..., 2] - 2 * target[..., 1]).mean() < 4


def test_both_views_say_truly_where_their_windows_lie():
    down, across = np.mgrid[:200, :250]
    places = np.dstack([across, down, down]).astype(np.uint8)
    sample = in_two_views(places, places, Sampling(window=8, lattice=4), np.random.default_rng(1))
    seen = sample["target"][..., :2].astype(float)
    assert np.allclose((sample["grid"] + 1) * (125, 100) - 0.5, seen, atol=0.01)
    assert np.corrcoef(sample["second_grid"][..., 0].ravel(), seen[..., 0].ravel())[0, 1] > 0.9999


@pytest.mark.parametrize("step", sorted(MOTIONS.keys() - {"real_snow"}))
def test_only_snow_sets_a_filmed_frame_apart_from_its_target(murky, step):
    scene = murky(64, 64)
    (present, *past), target = film(scene, {step: 1}, None, np.random.default_rng(2))
    assert [frame.shape for frame in past] == [scene.shape] * 3
    assert np.array_equal(present, target) != step.endswith("snow") and (present >= target).all()
    plain = film(scene, {}, None, np.random.default_rng(2))[0]
    assert not np.array_equal([present, *past], plain)
