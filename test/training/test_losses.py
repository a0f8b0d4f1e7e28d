import pytest
import torch

from training.batches import Batches
from training.losses import PerceptualLoss, block_dissimilarity, edge_loss, log_mse
from training.objectives import Supervised
from training.optimisers import orthogonalised, rate_at
from training.pairs import open_sets
from training.recipe import Optimiser
from training.run import new_network
from uw_enhance_ros.networks.correction import blur

IMAGE = torch.rand(2, 3, 36, 36, generator=torch.Generator().manual_seed(0))


def test_the_edge_loss_sees_blur_and_not_colour():
    assert edge_loss(IMAGE + 0.2, IMAGE) == pytest.approx(1e-3, rel=0.01)
    assert edge_loss(blur(IMAGE), IMAGE) > 0.5


def test_log_mse_falls_by_the_psnr_gained():
    worse, better = log_mse(IMAGE + 0.1, IMAGE, 80), log_mse(IMAGE + 0.01, IMAGE, 80)
    assert (worse - better) * 10 / torch.tensor(10.0).log() == pytest.approx(20, abs=0.01)


def test_dissimilarity_is_zero_for_equal_pictures():
    assert block_dissimilarity(IMAGE, IMAGE) == pytest.approx(0, abs=1e-5)
    assert block_dissimilarity(blur(IMAGE), IMAGE) > 0.3


@pytest.mark.slow
def test_the_perceptual_loss_grows_with_the_damage(vgg16):
    loss = PerceptualLoss("vgg16")
    assert 0 == loss(IMAGE, IMAGE) < loss(IMAGE.lerp(blur(IMAGE), 0.2), IMAGE) < loss(blur(IMAGE), IMAGE)


@pytest.mark.parametrize("shape", [(8, 40), (40, 8)])
def test_orthogonalising_evens_out_the_singular_values(shape):
    values = torch.linalg.svdvals(orthogonalised(IMAGE.flatten()[:320].view(shape)))
    assert values.min() > 0.6 and values.max() < 1.3


def test_the_rate_warms_up_and_then_decays():
    rates = [
        rate_at(done, Optimiser(rate=1, warmup=0.1, schedule="cosine")) for done in (0, 0.05, 0.1, 0.5, 1)
    ]
    assert rates == pytest.approx([0.02, 0.52, 0.98, 0.5, 0], abs=0.01)


def test_the_gate_loss_reopens_a_gate_that_has_shut(pairs, tiny_recipe):
    def pull(weight):
        recipe = tiny_recipe.changed({"loss": {"gate": weight}})
        network = new_network(recipe)
        network.head.tone.bias.data[0] = -15
        sets = list(open_sets(recipe, pairs)[0].values())
        Supervised(network, recipe)(
            next(iter(Batches(sets, recipe, surveyed=True, rank=0, step=0)))
        ).backward()
        return -network.head.tone.bias.grad[0]

    assert abs(pull(0)) < 1e-6 and pull(1) > 1
