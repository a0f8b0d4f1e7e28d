import numpy as np
import pytest
import torch

from uw_enhance_ros.pipeline.cpu.recycler import Recycler


def test_memory_that_was_let_go_is_used_again():
    recycler = Recycler(np.uint8)
    recycler.empty(40, 30, 3)[:] = 7
    assert (recycler.empty(30, 40, 3) == 7).all()
    assert recycler.empty(2, 5).shape == (2, 5)


@pytest.mark.parametrize("keep", [lambda x: x, lambda x: x[3:][..., ::-1].T, memoryview, torch.from_numpy])
def test_a_frame_that_is_held_in_any_way_is_never_overwritten(shipped, murky, keep):
    enhancer = shipped("dembff")
    held = keep(enhancer(murky(seed=0)))
    expected = np.asarray(held).copy()
    for seed in range(1, 5):
        enhancer(murky(seed=seed))
    assert np.array_equal(np.asarray(held), expected)
