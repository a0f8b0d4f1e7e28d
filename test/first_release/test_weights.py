"""Release 0.1.0 wrote everything in files/: tiny untrained networks, and what each made of raw.png.

They stand for users' own files, so never write them again.
"""

from pathlib import Path

import cv2
import numpy as np
import pytest

from uw_enhance_ros import Enhancer

pytestmark = pytest.mark.slow
FILES = Path(__file__).parent / "files"


@pytest.mark.parametrize("name", ["correcting", "restoring", "both", "dembff-lsui"])
def test_its_weights_give_the_same_still_picture(name):
    raw, expected = (cv2.imread(str(FILES / f"{stem}.png"))[..., ::-1] for stem in ("raw", name))
    model = name if name == "dembff-lsui" else FILES / f"{name}.safetensors"
    difference = np.abs(Enhancer(model, device="cpu")(raw).astype(int) - expected)
    assert difference.max() <= 1 and difference.mean() < 0.02  # Another processor may round otherwise.
