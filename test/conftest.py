import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

#: Only this long run, which is asked for by name, downloads anything.
ALL_RECIPES = bool(os.environ.get("UW_ENHANCE_ALL_RECIPES"))
if not ALL_RECIPES:
    os.environ["HF_HUB_OFFLINE"] = "1"

#: These train, convert networks, time things or start processes nearly throughout.
SLOW_FILES = (
    "test/training/",
    "test/cli/test_bench.py",
    "test/evaluation/test_sampling.py",
    "test/evaluation/test_verdict.py",
    "test/media/test_run.py",
    "test/pipeline/test_backends.py",
    "test/pipeline/test_enhancer.py",
    "test/pipeline/test_export.py",
    "test/pipeline/test_graph_cache.py",
    "test/pipeline/test_quality.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW_FILES):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def private_graph_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UW_ENHANCE_CACHE", str(tmp_path_factory.mktemp("graphs")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real images, clips and bags."""
    if not os.environ.get("UW_ENHANCE_DATA"):
        pytest.skip("UW_ENHANCE_DATA does not name a folder of real data")
    return Path(os.environ["UW_ENHANCE_DATA"])


@pytest.fixture(scope="session")
def murky():
    """Makes a textured, green picture of any size. Each seed gives another scene."""

    def make(width=160, height=120, seed=0):
        rng = np.random.default_rng(seed)
        shapes = cv2.resize(rng.random((9, 12, 3)), (width, height), interpolation=cv2.INTER_CUBIC)
        texture = cv2.resize(rng.random((height // 3 + 1, width // 3 + 1)), (width, height))[..., None]
        scene = 0.5 * shapes[..., :1] + 0.2 * shapes + 0.3 * texture
        return (scene * (45, 90, 80) + (15, 90, 75)).clip(0, 255).astype(np.uint8)

    return make


@pytest.fixture(scope="session")
def random_weights(tmp_path_factory):
    """Writes a weights file for an untrained network, in which every layer does something."""

    def write(architecture, **config):
        import torch

        from uw_enhance_ros.networks import build_network
        from uw_enhance_ros.pipeline.weights import Card, save_network

        torch.manual_seed(0)
        network = build_network(architecture, config)
        for weight in network.parameters():
            if not weight.any():
                weight.data.normal_(0, 0.02)
        path = tmp_path_factory.mktemp("weights") / "model.safetensors"
        save_network(network, Card("untrained", architecture, config), path)
        return path

    return write


@pytest.fixture(scope="session")
def vgg16(tmp_path_factory):
    """Gives the perceptual loss a seeded, untrained VGG-16 in place of the published one."""
    if ALL_RECIPES:
        yield
        return
    import torch
    from safetensors.torch import save_file

    widths = {0: 64, 2: 64, 5: 128, 7: 128, 10: 256, 12: 256, 14: 256, 17: 512, 19: 512, 21: 512, 24: 512}
    tensors, before, seeded = {}, 3, torch.Generator().manual_seed(0)
    for layer, width in widths.items():
        weight = torch.randn(width, before, 3, 3, generator=seeded) * (2 / (9 * before)) ** 0.5
        tensors |= {f"features.{layer}.weight": weight, f"features.{layer}.bias": torch.zeros(width)}
        before = width
    path = tmp_path_factory.mktemp("vgg16") / "model.safetensors"
    save_file(tensors, path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.hf_hub_download", lambda *_: path)
        yield
