import cv2
import numpy as np
import pytest
from PIL import Image

from uw_enhance_ros.evaluation.compare import compare
from uw_enhance_ros.evaluation.methods import load_baselines
from uw_enhance_ros.evaluation.sampling import Selection, open_excerpts
from uw_enhance_ros.media.video import VideoWriter


@pytest.fixture(scope="session")
def pan():
    """Frames of a camera that pans over a textured scene."""

    def frames(count, seed=0, width=160, height=128):
        cells = np.random.default_rng(seed).integers(20, 236, (height // 6, 80, 3), dtype=np.uint8)
        scene = cv2.resize(cells, (480, height), interpolation=cv2.INTER_NEAREST)
        scene = cv2.GaussianBlur(scene, (0, 0), 0.7)
        return [scene[:, 2 * index : 2 * index + width].copy() for index in range(count)]

    return frames


@pytest.fixture(scope="session")
def save():
    def to_folder(folder, frames, names=None):
        folder.mkdir(parents=True, exist_ok=True)
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(folder / (names[index] if names else f"{index}.png"))
        return folder

    return to_folder


@pytest.fixture(scope="session")
def film():
    def at_10_hz(path, frames):
        with VideoWriter(path, rate=10) as writer:
            for index, frame in enumerate(frames):
                writer.write(frame, index / 10)
        return path

    return at_10_hz


@pytest.fixture(scope="session")
def evaluate():
    """The sections and findings for a source, with `methods` beside the baselines."""

    def run(source, *methods, **choices):
        baselines = load_baselines(mask=choices.get("mask"))
        return compare(open_excerpts(source, Selection(**choices)), [*baselines, *methods])

    return run
