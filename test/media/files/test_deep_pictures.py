"""One bit depth for a folder, and all the bits from file to file."""

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.images import read_rgb


def filling(rgb, bits):
    return np.round(rgb * ((2**bits - 1) / 255)).astype(np.uint16)


def stored(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.ppm"])
@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_deep_files_come_out_deep_and_over_the_full_range(name, bits, run, same, tmp_path):
    values = np.random.default_rng(0).integers(0, 2**bits, (32, 48, 3), np.uint16)
    cv2.imwrite(str(tmp_path / name), values)
    job = run(tmp_path / name, tmp_path / "out" / name, same)
    assert np.abs(stored(job.output) - values * (65535 / (2**bits - 1))).max() < 0.51
    assert f"{bits} of 16 bits are in use" in job.findings.notes[0]


def test_a_shallow_format_names_the_lost_bits(run, same, scene, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), filling(scene(), 16))
    assert "bits beyond 8" in run(tmp_path / "a.png", tmp_path / "a.bmp", same).findings.notes[1]
    assert np.array_equal(stored(tmp_path / "a.bmp"), scene())


@pytest.mark.parametrize(("gains", "bits"), [((15, 15, 15), 12), ((3, 200, 12), 16)])
def test_a_folder_has_one_depth_whatever_is_dim_or_hot(gains, bits, run, same, scene, tmp_path):
    (tmp_path / "in").mkdir()
    for index, gain in enumerate(gains):
        values = scene().astype(np.uint16) * gain
        values[5, 5] = 60_000 * (index == 1)
        cv2.imwrite(str(tmp_path / f"in/{index}.tif"), values)
    job = run(tmp_path / "in", tmp_path / "out", same)
    levels = np.array(gains) * float(scene()[20, 20, 1]) / (2**bits - 1)
    assert [stored(job.output / f"{index}.tif")[20, 20, 1] for index in range(3)] == pytest.approx(
        65535 * levels, abs=1
    )
    assert [shot.rgb[20, 20, 1] for shot in open_cameras(job.source)[0].frames()] == pytest.approx(
        255 * levels, abs=1
    )
    assert len(job.findings.notes) == 1

    run(job.source, tmp_path / "told", same, bit_depth=16)
    assert stored(tmp_path / "told/0.tif")[20, 20, 1] == gains[0] * int(scene()[20, 20, 1])


def with_significant_bits(path, values):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"sBIT", b"\x0c")
    Image.fromarray(values).save(path, pnginfo=chunks)


STATING = {
    "peak.tif": lambda path, dim: tifffile.imwrite(path, dim, extratags=[(281, "H", 1, 4095)]),
    "peak.pgm": lambda path, dim: path.write_bytes(
        b"P5\n#gain 3\n48 32\n4095\n" + dim.astype(">u2").tobytes()
    ),
    "scaled.png": lambda path, dim: with_significant_bits(path, dim << 4),
    "unscaled.png": lambda path, dim: with_significant_bits(path, dim),
}


@pytest.mark.parametrize("name", STATING)
def test_a_depth_that_the_file_states_is_taken(name, run, same, scene, tmp_path):
    dim = scene()[..., 1].astype(np.uint16)  # of 12 bits
    STATING[name](tmp_path / name, dim)
    job = run(tmp_path / name, tmp_path / "out" / name, same)
    assert np.abs(stored(job.output) - dim * 16.0).max() <= 1
    assert "as stated" in job.findings.notes[0]
    assert b"#gain 3\n" in job.output.read_bytes() or name != "peak.pgm"


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize("options", [{}, {"compression": "lzw", "tile": (16, 16), "byteorder": ">"}])
def test_a_planar_tiff_has_no_stripes(deep, options, run, same, scene, tmp_path):
    values = filling(scene(), 16) if deep else scene()
    tifffile.imwrite(
        tmp_path / "a.tif", values.transpose(2, 0, 1), photometric="rgb", planarconfig="separate", **options
    )
    run(tmp_path / "a.tif", tmp_path / "b.tif", same)
    assert np.array_equal(stored(tmp_path / "b.tif")[..., ::-1], values)


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("P", "tiff_lzw"),
        ("1", "packbits"),
        ("L", "packbits"),
        ("LA", None),
        ("CMYK", None),
        ("YCbCr", "jpeg"),
        ("RGB", "jpeg"),
    ],
)
def test_other_kinds_of_tiff_are_read_as_pillow_reads_them(mode, compression, run, same, scene, tmp_path):
    Image.fromarray(scene()).convert(mode).save(tmp_path / "a.tif", compression=compression)
    expected = np.array(Image.open(tmp_path / "a.tif").convert("RGB"), float)
    run(tmp_path / "a.tif", tmp_path / "b.tif", same)
    assert np.abs(read_rgb(tmp_path / "a.tif") - expected).mean() < 1
    assert np.abs(np.array(Image.open(tmp_path / "b.tif").convert("RGB")) - expected).mean() < 1


def test_deep_frames_become_a_10_bit_video(ffmpeg, run, same, scene, tmp_path):
    (tmp_path / "in").mkdir()
    cv2.imwrite(str(tmp_path / "in/0.png"), filling(scene()[..., ::-1], 12))
    job = run(tmp_path / "in", tmp_path / "out.mkv", same)
    assert ffmpeg.probe(job.output)["streams"][0]["pix_fmt"] == "yuv420p10le"
    assert np.abs(next(open_cameras(job.output)[0].frames()).rgb - scene().astype(float)).mean() < 3
