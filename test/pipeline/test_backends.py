"""The tuned CPU backend against its definition in torch, which is also what CUDA runs."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from uw_enhance_ros import Enhancer
from uw_enhance_ros.correction import CURVE_POINTS, Correction
from uw_enhance_ros.pipeline.catalog import FORMULAS, find_weights, shipped_weights
from uw_enhance_ros.pipeline.cpu.backend import CpuBackend
from uw_enhance_ros.pipeline.enhancer import Chain
from uw_enhance_ros.pipeline.torch.backend import TorchBackend
from uw_enhance_ros.pipeline.torch.operations import in_tiles
from uw_enhance_ros.simulate.snow import DriftingSnow

RESTORING = ["uirnet", "student"]


def on_torch(model, **options):
    enhancer = Enhancer(model, device="cpu", **options)
    enhancer._chain = Chain(model, TorchBackend("cpu"))
    return enhancer


@pytest.mark.parametrize(("dtype", "allowed"), [(np.uint8, 1), (np.uint16, 12)])
@pytest.mark.parametrize("size", [(1, 1), (3, 2), (17, 50), (641, 479)])
def test_the_kernel_applies_any_correction_as_torch_does(size, dtype, allowed):
    rng = np.random.default_rng(0)
    curves = rng.random((3, CURVE_POINTS)).cumsum(1) / 32
    maps = np.vstack([rng.uniform(0.7, 1.3, (3, 32, 24)), rng.normal(0, 0.1, (3, 32, 24))])
    parts = rng.normal(0, 0.5, (3, 3)), curves, np.eye(3) + rng.normal(0, 0.2, (3, 3)), maps
    correction = Correction(*(part.astype(np.float32) for part in parts))
    frame = rng.integers(0, np.iinfo(dtype).max, (size[1], size[0], 3), dtype, endpoint=True)
    tuned, defined = (
        backend.download(backend.apply(correction, backend.upload(frame)), dtype)
        for backend in (CpuBackend(threads=2), TorchBackend("cpu"))
    )
    assert tuned.dtype == defined.dtype == dtype and np.abs(tuned.astype(int) - defined).max() <= allowed


@pytest.mark.slow
@pytest.mark.parametrize("model", [name for name in shipped_weights() if name != "student"])
@pytest.mark.parametrize(("size", "strength"), [((321, 239), 1.3), ((1280, 720), 1), ((801, 601), 1)])
def test_streams_agree_on_both_backends(murky, model, size, strength):
    frame = DriftingSnow().over(murky(*size), 0)
    streams = (
        Enhancer(model, device="cpu", strength=strength).stream(),
        on_torch(model, strength=strength).stream(),
    )
    for stamp in (0, 0.1):
        tuned, defined = (stream(frame, stamp) for stream in streams)
    difference = np.abs(tuned.astype(int) - defined)
    assert difference.mean() < 0.6 and np.percentile(difference, 99.9) <= 2


@pytest.mark.parametrize("model", FORMULAS)
def test_formulas_agree_on_both_backends(shipped, murky, model):
    difference = np.abs(shipped(model)(murky(321, 239)).astype(int) - on_torch(model)(murky(321, 239)))
    # Their gains of 5 to 20 multiply the fraction of a level by which the two surveys differ.
    assert difference.mean() < 1.2 and np.percentile(difference, 99.9) <= 4


@pytest.mark.slow
@pytest.mark.parametrize("size", [(321, 239), (1280, 720), (801, 601)])
def test_each_stage_of_the_student_agrees_on_both_backends(murky, size):
    """Apart, since the correction's gain multiplies a level of rounding in the restoration before it."""
    frame, results = DriftingSnow().over(murky(*size), 0), []
    for backend in CpuBackend(threads=2), TorchBackend("cpu"):
        network, image = backend.load(find_weights("student")), backend.upload(frame)
        images = network.restore(image), backend.apply(network.predict(backend.survey(image)), image)
        results.append([backend.download(image, np.uint8).astype(int) for image in images])
    for tuned, defined in zip(*results, strict=True):
        assert np.percentile(np.abs(tuned - defined), 99.9) <= 1


@pytest.mark.parametrize("size", [(321, 239), (801, 601)])
def test_moving_snow_is_removed_alike_on_both_backends(shipped, murky, size):
    streams = shipped("uirnet").stream(), on_torch("uirnet").stream()
    for stamp in 0, 0.15, 0.3:
        frame = DriftingSnow().over(murky(*size), stamp)
        tuned, defined = (stream(frame, stamp).astype(int) for stream in streams)
    assert np.abs(tuned - frame).max() > 30 and np.percentile(np.abs(tuned - defined), 99.9) <= 1


@pytest.mark.parametrize("size", [(200, 200), (201, 90), (555, 431)])
def test_tiles_cover_the_frame_exactly(size):
    image = torch.rand(1, 3, *size)
    assert torch.allclose(in_tiles(lambda tile: tile * 2, image, 200), image * 2, atol=1e-5)


def test_tiles_that_disagree_leave_no_seam():
    shifts = iter([0, 0.1, 0, 0.1])
    result = in_tiles(lambda tile: tile + next(shifts), torch.zeros(1, 3, 8, 700), 256)
    assert result.max() == pytest.approx(0.1) and result.diff(dim=3).abs().max() < 1 / 255


@pytest.mark.parametrize("size", [(1281, 721), (1920, 1080), (9000, 7)])
def test_snow_over_sharp_detail_is_removed_alike_at_any_factor(shipped, size):
    frame = np.random.default_rng(0).integers(60, 160, (size[1], size[0], 3), dtype=np.uint8)
    frame = DriftingSnow().over(frame, 0)
    defined = on_torch("uirnet")(frame)
    assert np.percentile(np.abs(shipped("uirnet")(frame).astype(int) - defined), 99.9) <= 2


@pytest.mark.parametrize("model", RESTORING)
def test_restoring_keeps_the_frame_on_the_device(murky, model):
    # A meta tensor has no values, so reading one, or mixing it with the CPU's, raises.
    backend = TorchBackend("meta")
    image = backend.load(find_weights(model)).restore(backend.upload(murky(801, 601)))
    assert image.is_meta and image.shape == (1, 3, 601, 801)


@pytest.mark.parametrize("model", RESTORING)
def test_half_precision_moves_no_pixel_by_more_than_a_level(murky, model):
    backend = TorchBackend("cpu")
    network = backend.load(find_weights(model))
    image = backend.upload(DriftingSnow(density=3).over(murky(128, 128), 0))
    with torch.autocast("cpu", dtype=torch.float16):
        halved = network.restore(image)
    assert (halved - network.restore(image)).abs().max() < 1.5 / 255


@pytest.mark.slow
def test_the_torch_backend_needs_no_onnx_runtime():
    code = """
import sys, numpy
sys.modules["onnxruntime"] = None
from uw_enhance_ros.pipeline import enhancer
enhancer.choose_device = lambda name: "cpu:0"  # Any name but "cpu" takes the backend that CUDA does.
assert enhancer.Enhancer("uirnet+dembff")(numpy.full((40, 50, 3), 90, numpy.uint8)).shape == (40, 50, 3)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
