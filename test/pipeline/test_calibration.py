from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.pipeline.stages.calibration import save_calibration
from uw_enhance_ros.pipeline.stages.neutral import NEUTRAL
from uw_enhance_ros.pipeline.weights import Card

CARD = Card("ramp", "calibration", {})


@pytest.fixture
def ramp(tmp_path):
    """A gain that grows to the right and downwards."""
    gain = 1 + np.add.outer(np.linspace(0, 0.3, 16), np.linspace(0, 0.4, 16))
    save_calibration(
        replace(NEUTRAL, maps=np.array([gain] * 3 + [0 * gain] * 3)), CARD, tmp_path / "ramp.safetensors"
    )
    return tmp_path / "ramp.safetensors"


def test_the_maps_stay_on_the_frame_whatever_bars_or_a_mask_cut_off(ramp, murky):
    rgb, mask = murky(), np.zeros((120, 160), np.uint8)
    mask[30:100, 60:] = 255
    barred, whole = rgb.copy(), Enhancer(ramp)(rgb).astype(int)
    barred[:, :40] = 0
    assert whole[-1, -1] == pytest.approx(1.7 * rgb[-1, -1], abs=1)
    assert np.abs(Enhancer(ramp, mask=mask)(rgb) - whole)[mask > 0].max() <= 2
    assert np.abs(Enhancer(ramp)(barred) - whole)[:, 42:].max() <= 2


def test_the_file_has_a_card_and_a_version_and_damage_is_noticed(ramp):
    with safe_open(ramp, "np") as file:
        assert (file.metadata()["format_version"], file.metadata()["architecture"]) == ("1", '"calibration"')
    ramp.write_bytes(ramp.read_bytes()[:-4] + b"\0\0\0\1")
    with pytest.raises(EnhanceError, match="checksum"):
        Enhancer(ramp)


@pytest.mark.parametrize(
    "wrong",
    [
        {"maps": np.ones((3, 4, 4))},
        {"maps": np.ones((6, 0, 4))},
        {"curves": np.ones((3, 1))},
        {"matrix": np.full((3, 3), np.nan)},
    ],
)
def test_arrays_that_are_no_correction_are_refused(tmp_path, wrong):
    save_calibration(replace(NEUTRAL, **wrong), CARD, tmp_path / "wrong.safetensors")
    with pytest.raises(EnhanceError, match=r"wrong\.safetensors"):
        Enhancer(tmp_path / "wrong.safetensors")
