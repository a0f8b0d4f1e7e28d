"""Borders and masks sway nothing, and stay as they are."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.metrics import psnr
from uw_enhance_ros.pipeline.borders import black_rims, inside_bars
from uw_enhance_ros.pipeline.mask import Mask
from uw_enhance_ros.simulate.camera import add_noise, compress


def port(height, width, radius=0.58):
    down, across = np.mgrid[:height, :width]
    return np.hypot(down / height - 0.5, across / width - 0.5) > radius


def rectified(height, width):
    down, across = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return (abs(down) > 0.9 + 0.1 * across**2) | (abs(across) > 0.92 + 0.08 * down**2)


@pytest.fixture
def gripper():
    mask = np.full((240, 320), 255, np.uint8)
    cv2.fillConvexPoly(mask, np.array([[120, 239], [150, 150], [190, 160], [230, 239]]), 0)
    return mask


@pytest.mark.parametrize("model", ["dembff", "uirnet+dembff", "student"])
@pytest.mark.parametrize("bars", [((0, 0), (53, 53)), ((30, 31), (0, 0)), ((9, 0), (2, 70))])
@pytest.mark.parametrize("level", [0, 16])
def test_black_bars_change_nothing(shipped, murky, model, bars, level):
    def barred(rgb):
        return np.pad(rgb, (*bars, (0, 0)), constant_values=level)

    frame = murky(320, 240)
    assert np.array_equal(shipped(model)(barred(frame)), barred(shipped(model)(frame)))


@pytest.mark.parametrize("colour", [(0, 0, 0), (20, 30, 110), (200, 200, 200)])
@pytest.mark.parametrize("flipped", [False, True])
def test_a_status_bar_changes_nothing(shipped, murky, colour, flipped):
    bar, frame = np.full((24, 320, 3), colour, np.uint8), murky(320, 240)
    cv2.putText(bar, "12:04:55  ALT 2.1  18 C", (4, 17), 0, 0.5, (255, 255, 0), 1)
    before, after = ([bar, rgb][:: -1 if flipped else 1] for rgb in (frame, shipped("dembff")(frame)))
    assert np.array_equal(shipped("dembff")(np.vstack(before)), np.vstack(after))


def test_bars_are_found_through_a_codec_and_beside_a_dark_scene(murky):
    barred = np.pad(murky(320, 240), ((0, 0), (45, 45), (0, 0)))
    columns = inside_bars(compress(add_noise(barred, 1.5, np.random.default_rng(0)), 75))[1]
    assert abs(columns.start - 45) <= 2 and abs(columns.stop - 365) <= 2
    assert inside_bars(barred // 30)[1] == slice(45, 365)


@pytest.mark.parametrize("border", [port, rectified])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_black_rims_stay_black_and_sway_little(shipped, murky, border, dtype):
    scale = np.iinfo(dtype).max // 255
    frame, outside = murky(320, 240).astype(dtype) * dtype(scale), border(240, 320)
    result = shipped("dembff")(frame * ~outside[..., None])
    assert not result[outside].any()
    # What is left is the scene that the rim hides, up to an eighth of it.
    middle = np.s_[50:190, 70:250]
    assert np.abs(result.astype(int) - shipped("dembff")(frame))[middle].mean() < 5 * scale


def test_open_water_and_the_dark_beyond_the_lamps_are_scene(murky):
    down, across = np.mgrid[-1:1:240j, -1:1:320j]
    water = np.array([20, 120, 160]) + 30 * down[..., None]
    lamp = murky(320, 240) * np.exp(-3 * (down**2 + across**2))[..., None]
    for frame in water.astype(np.uint8), lamp.astype(np.uint8), np.zeros((240, 320, 3), np.uint8):
        assert inside_bars(frame) == np.s_[0:240, 0:320] and black_rims(frame, None) is None


@pytest.mark.parametrize("model", ["dembff", "uirnet+dembff"])
def test_masked_pixels_pass_unchanged_and_sway_nothing(murky, gripper, model):
    enhancer, hidden, results = Enhancer(model, device="cpu", mask=gripper), gripper == 0, []
    for paint in (0, 0, 0), (255, 120, 0):
        frame = murky(320, 240)
        frame[hidden] = paint
        results.append(enhancer(frame))
        assert np.array_equal(results[-1][hidden], frame[hidden]) and psnr(results[-1], frame) < 25
    # Sharpening reaches one pixel, and a restoring network sees further.
    reach = 3 if model == "dembff" else 161
    away = cv2.dilate(hidden.astype(np.uint8), np.ones((reach, reach), np.uint8)) == 0
    assert np.abs(results[0].astype(int) - results[1])[away].max() <= (model != "dembff") * 3


@pytest.mark.parametrize(
    "save",
    [
        lambda mask, path: Image.fromarray(mask).convert("1").save(path, "PNG"),
        lambda mask, path: Image.fromarray(mask).convert("P").save(path, "GIF"),
        lambda mask, path: Image.fromarray(mask).convert("RGB").save(path, "JPEG", quality=95),
        lambda mask, path: Image.fromarray(mask // 255).save(path, "PNG"),
        lambda mask, path: Image.fromarray(mask.astype(np.uint16) * 257).save(path, "PNG"),
        lambda mask, path: Image.fromarray(np.dstack([mask * 0] * 3 + [~mask])).save(path, "PNG"),
        lambda mask, path: Image.fromarray(np.dstack([mask] * 4)).save(path, "PNG"),
        lambda mask, path: Image.fromarray(mask.repeat(3, 0).repeat(3, 1)).save(path, "PNG"),
    ],
    ids=["1 bit", "palette", "jpeg", "0 and 1", "16 bits", "black on clear", "white on clear", "larger"],
)
def test_a_mask_means_the_same_however_it_was_saved(gripper, tmp_path, save):
    save(gripper, tmp_path / "mask")
    assert np.array_equal(Mask(tmp_path / "mask").hidden(240, 320), ~gripper)


def test_a_bad_mask_is_refused_with_its_cause(murky, gripper, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    enhancer = Enhancer(device="cpu", mask=gripper)
    for source, cause in (gripper * 0, "black all over"), (tmp_path / "notes.png", "notes.png"), (3, "int"):
        with pytest.raises(EnhanceError, match=cause):
            enhancer.mask = source
    with pytest.raises(EnhanceError, match="320x240, and the frame is 640x360"):
        enhancer(murky(640, 360))
    enhancer.mask = None
    assert enhancer(murky(640, 360)).shape == (360, 640, 3)


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 999), st.booleans())
def test_any_blocks_of_black_and_any_mask_give_a_whole_frame(shipped, height, width, seed, masked):
    rng, enhancer = np.random.default_rng(seed), shipped("dembff")

    def blocks():
        return cv2.resize(
            rng.integers(0, 2, (5, 5), np.uint8), (width, height), interpolation=cv2.INTER_NEAREST
        )

    frame, mask = rng.integers(0, 256, (height, width, 3), np.uint8) * blocks()[..., None], blocks()
    enhancer.mask = mask if masked and mask.any() else None
    try:
        result = enhancer(frame)
        assert result.shape == frame.shape
        assert enhancer.mask is None or np.array_equal(result[mask == 0], frame[mask == 0])
    finally:
        enhancer.mask = None
