import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.pipeline.catalog import shipped_models


@pytest.mark.parametrize("model", [*shipped_models(), "uirnet+dembff"])
@pytest.mark.parametrize("size", [(1, 1), (2, 37), (37, 2), (641, 479), (1283, 721), (9000, 1)])
def test_any_size_comes_back_the_same_size(shipped, murky, model, size):
    frame = murky(*size)
    result = shipped(model)(frame)
    assert (result.shape, result.dtype, result.flags.c_contiguous) == (frame.shape, np.uint8, True)


@pytest.mark.parametrize("model", shipped_models())
def test_results_belong_to_the_caller(shipped, murky, model):
    frame = murky(64, 64)
    first = shipped(model)(frame)
    kept = first.copy()
    shipped(model)(murky(64, 64, seed=1))
    assert np.array_equal(first, kept)
    assert np.array_equal(frame, murky(64, 64))
    assert first.flags.writeable and not np.shares_memory(first, frame)


def test_strided_and_read_only_frames_give_the_same_result(shipped, murky):
    view = murky()[::-1, ::2, ::-1]
    view.flags.writeable = False
    assert np.array_equal(shipped("uirnet+dembff")(view), shipped("uirnet+dembff")(view.copy()))


def test_a_chain_is_its_models_in_turn(shipped, murky):
    frame = murky()
    assert np.array_equal(shipped("uirnet+dembff")(frame), shipped("dembff")(shipped("uirnet")(frame)))


def test_strength_blends_from_the_input_to_the_full_effect(shipped, murky):
    frame, enhancer = murky(), Enhancer(device="cpu", strength=0)
    assert np.array_equal(enhancer(frame), frame) and enhancer(frame) is not frame
    enhancer.strength = 0.5
    assert np.abs(enhancer(frame) - (frame / 2 + shipped("dembff")(frame) / 2)).max() <= 0.5


def test_threads_can_share_an_enhancer(shipped, murky):
    enhancer, frames = shipped("dembff"), [murky(640, 480, seed) for seed in range(6)]
    with ThreadPoolExecutor(3) as pool:
        assert all(map(np.array_equal, pool.map(enhancer, frames), map(enhancer, frames)))


def test_the_library_imports_no_ros_and_changes_no_process_setting():
    script = """
import sys, cv2, numpy, torch
from uw_enhance_ros import Enhancer
def state():
    return torch.get_num_threads(), cv2.getNumThreads(), torch.is_grad_enabled(), list(torch.get_rng_state())
before = state()
Enhancer()(numpy.zeros((8, 8, 3), numpy.uint8))
assert state() == before and "rclpy" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (np.zeros((4, 4), np.uint8), r"shape \(4, 4\)"),
        (np.zeros((4, 4, 4), np.uint8), r"shape \(4, 4, 4\)"),
        (np.zeros((4, 4, 3), np.float32), "float32"),
        (np.zeros((0, 4, 3), np.uint8), "empty"),
        (np.broadcast_to(np.uint8(0), (9000, 9000, 3)), "64 megapixels"),
        ([[1, 2, 3]], "list"),
    ],
)
def test_a_bad_frame_is_refused_with_its_cause(shipped, frame, cause):
    with pytest.raises(EnhanceError, match=cause):
        shipped("dembff")(frame)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "dembf"}, "unknown model 'dembf'.*dembff"),
        ({"model": "uirnet+"}, "unknown model ''"),
        ({"model": "+".join(["dembff"] * 9)}, "at most 8"),
        ({"device": "gpu"}, "unknown device"),
        ({"device": "cuda:63"}, "CUDA devices"),
        ({"strength": 2.5}, "strength"),
        ({"strength": float("nan")}, "strength"),
        ({"threads": 0}, "threads"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(EnhanceError, match=cause):
        Enhancer(**options)


@pytest.mark.parametrize("architecture", ["dembff", "uirnet"])
def test_a_paper_size_file_runs_like_any_other(random_weights, murky, architecture):
    frame = murky(67, 45)
    result = Enhancer(random_weights(architecture)).stream()(frame, 0)
    assert result.shape == frame.shape and not np.array_equal(result, frame)


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))
    }
    code = "from uw_enhance_ros import Enhancer; Enhancer().warm_up()"
    subprocess.run([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.rglob("Microsoft"))


def test_a_strength_above_one_adds_contrast_and_no_opposite_cast(murky):
    once, twice = (Enhancer(device="cpu", strength=strength)(murky()) for strength in (1, 2))
    assert twice.std(axis=(0, 1)).min() > 1.2 * once.std(axis=(0, 1)).min()
    redness = [rgb[..., 0].mean() - rgb[..., 1].mean() for rgb in (once, twice)]
    assert abs(redness[1] - redness[0]) < 8


@pytest.mark.parametrize("model", ["dembff", "uirnet+dembff"])
def test_a_deep_frame_keeps_its_bits(shipped, murky, model):
    frame = murky()
    deep = shipped(model)(frame.astype(np.uint16) * np.uint16(257))
    assert deep.dtype == np.uint16 and np.abs(deep / 257 - shipped(model)(frame)).mean() < 0.7
    # Twelve bits of a dark scene, which has about twenty levels at eight.
    dark = (cv2.GaussianBlur(frame.astype(np.float32), (0, 0), 1) * 4).astype(np.uint16) * np.uint16(16)
    assert len(np.unique(dark[..., 1] >> 8)) < 25 and len(np.unique(shipped(model)(dark)[..., 1] >> 4)) > 200
