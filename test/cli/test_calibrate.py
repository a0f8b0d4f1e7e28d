import cv2
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.cli.main import app

pytestmark = pytest.mark.slow

DOWN, ACROSS = np.mgrid[-1:1:96j, -1:1:128j]
#: One lamp, off centre, whose red reaches least far.
LAMP = np.exp(-np.multiply.outer((ACROSS - 0.3) ** 2 + DOWN**2, (0.7, 0.5, 0.5))) * (0.4, 1, 0.9)
SEABED = 150 + cv2.GaussianBlur(np.random.default_rng(0).normal(0, 150, (96, 2400)), (0, 0), 2)


def view(shift):
    return (SEABED[:, shift : shift + 128, None] * LAMP + (3, 14, 16)).clip(0, 255).astype(np.uint8)


def calibrate(tmp_path, frames, *options):
    (tmp_path / "leg").mkdir(exist_ok=True)
    for index, rgb in enumerate(frames):
        Image.fromarray(rgb).save(tmp_path / f"leg/{index}.png")
    arguments = ["calibrate", str(tmp_path / "leg"), "-o", str(tmp_path / "lamp.safetensors"), *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def seam(enhance):
    """The smooth difference between two views of a place that was not calibrated on, over its contrast."""
    first, second = enhance(view(2200))[:, 64:].astype(float), enhance(view(2264))[:, :64]
    return np.abs(cv2.blur(first - second, (15, 15))).mean() / (first - cv2.blur(first, (15, 15))).std()


@pytest.mark.parametrize("bar", [0, 14])
def test_a_calibration_takes_out_the_lamp_and_the_cast(tmp_path, bar):
    frames = [view(60 * step) for step in range(30)] + [np.zeros((96, 128, 3), np.uint8)] * 10
    for rgb in frames:
        rgb[:bar] = 0
    assert calibrate(tmp_path, frames).exit_code == 0
    calibrated = Enhancer(tmp_path / "lamp.safetensors")
    assert seam(calibrated) < 0.3 * seam(np.asarray)
    assert np.ptp(calibrated(view(2200)).mean(axis=(0, 1))) < 8
    assert Image.open(tmp_path / "lamp.jpg").size == (2000, 600)
    with pytest.raises(EnhanceError, match="--force"):
        calibrate(tmp_path, [])


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ([view(60 * step) for step in range(19)], "has 19 readable frames"),
        ([view(0) * 0] * 30, "has 0 readable frames that are not blank"),
        ([view(0)] * 30, "hardly moves"),
        ([view(step % 7) for step in range(30)], "hardly moves"),
        ([view(0), view(60)[:50]], "1.png is 128x50 and earlier frames are 128x96"),
    ],
)
def test_footage_that_cannot_give_one_is_refused(tmp_path, frames, message):
    with pytest.raises(EnhanceError, match=message):
        calibrate(tmp_path, frames)
    assert [path.name for path in tmp_path.iterdir()] == ["leg"]
