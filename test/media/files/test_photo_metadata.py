"""Photos keep their rows and all that they say about themselves, as ExifTool reads it."""

import base64
from contextlib import suppress
from io import BytesIO

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.images import read_rgb

EXIF = ["-Make=Seacam", "-Orientation#=6", "-EXIF:DateTimeOriginal=2024:05:06 07:08:09", "-GPSLatitude=12.5"]
EXIF += ["-GPSLatitudeRef=S", "-FocalLength=4.5", "-ExifImageWidth=48", "-ExposureCompensation=-0.5"]
MORE = ["-XMP:Source=transect 7", "-IPTC:Keywords=coral", "-Comment=altitude=2.1"]
# What describes the file or its encoding, and not the photo.
ENCODING = ("SourceFile", "System:", "File:YCbCr", "IFD0:Strip", "IFD0:RowsPer", "JFIF:", "PNG:Filter")
GEOTIFF = [(33550, "d", 3, (0.01, 0.01, 0)), (34735, "H", 8, (1, 1, 0, 1, 3072, 0, 1, 32631))]


def save(path, rgb, deep):
    if path.suffix == ".tif":
        tifffile.imwrite(path, rgb * np.uint16(257) if deep else rgb, extratags=GEOTIFF, byteorder="<>"[deep])
    else:
        cv2.imwrite(str(path), rgb[..., ::-1] * np.uint16(257) if deep else rgb[..., ::-1])


def described(exiftool, path, rgb, deep=False, tags=(*EXIF, *MORE)):
    save(path, rgb, deep)
    profile = path.with_name("profile")
    profile.write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    exiftool("-overwrite_original", *tags, f"-ICC_Profile<={profile}", path)
    return path


@pytest.mark.parametrize(
    ("name", "deep"),
    [
        ("a.jpg", False),
        ("a.png", False),
        ("a.png", True),
        ("a.tif", False),
        ("a.tif", True),
        ("a.webp", False),
    ],
)
def test_every_tag_is_kept(name, deep, exiftool, run, scene, tmp_path):
    job = run(described(exiftool, tmp_path / name, scene(), deep), tmp_path / "out" / name)
    before, after = exiftool.tags(job.source), exiftool.tags(job.output)
    assert {"Seacam", "transect 7", 12.5, 6} <= set(before.values())
    changed = {
        key for key in before if before[key] != after.get(key) and not key.startswith((*ENCODING, "RIFF:"))
    }
    assert changed == set()
    assert "ExifTool:Warning" not in after
    assert [note for note in job.findings.notes if "left out" in note] == []
    assert np.abs(read_rgb(job.output) - (255.0 - np.rot90(scene(), -1))).mean() < 3


@pytest.mark.parametrize(
    ("source", "output", "lost"),
    [
        ("a.jpg", "b.png", {"IPTC", "comments"}),
        ("a.jpg", "b.tif", {"IPTC", "comments"}),
        ("a.png", "b.webp", {"text"}),
        ("a.tif", "b.jpg", {"IPTC", "GeoTIFF tags"}),
        ("a.jpg", "b.bmp", {"IPTC", "comments", "EXIF", "XMP", "the colour profile"}),
    ],
)
def test_another_format_keeps_what_it_can_and_names_the_rest(
    source, output, lost, exiftool, run, scene, tmp_path
):
    job = run(described(exiftool, tmp_path / source, scene()), tmp_path / output)
    assert set(job.findings.notes[-1].split(": ")[1].split(", ")) == lost
    if "EXIF" not in lost:
        assert {"Seacam", "transect 7", 12.5, 6, "2024:05:06 07:08:09"} <= set(
            exiftool.tags(job.output).values()
        )
    assert np.abs(read_rgb(job.output) - (255.0 - np.rot90(scene(), -1))).mean() < 3


def test_one_camera_keeps_one_set_of_rows(run, scene, tmp_path):
    (tmp_path / "survey").mkdir()
    for turn in range(1, 9):
        (exif := Image.Exif())[274] = turn
        Image.fromarray(scene()).save(tmp_path / f"survey/{turn}.jpg", exif=exif, quality=100)
    run(tmp_path / "survey", tmp_path / "out")
    run(tmp_path / "survey", tmp_path / "both", side_by_side=True)
    for turn, shot in enumerate(open_cameras(tmp_path / "survey", stored_rows=True)[0].frames(), 1):
        source, result, both = (
            Image.open(tmp_path / f"{name}/{turn}.jpg") for name in ("survey", "out", "both")
        )
        assert (result.size, result.getexif()[274]) == ((48, 32), turn)
        assert np.abs(np.array(result) - (255.0 - shot.rgb)).mean() < 2
        shown = np.array(ImageOps.exif_transpose(source))
        assert np.array_equal(read_rgb(source.filename), shown)
        assert np.abs(np.array(ImageOps.exif_transpose(both)) - np.hstack([shown, 255.0 - shown])).mean() < 2


def test_a_makers_block_stays_and_thumbnails_show_the_result(exiftool, run, scene, tmp_path):
    Image.fromarray(scene(0, 160, 120)).save(tmp_path / "small.jpg", quality=40)
    source = tmp_path / "a.jpg"
    described(exiftool, source, scene(0, 400, 300), tags=[*EXIF, f"-ThumbnailImage<={tmp_path}/small.jpg"])
    small = (tmp_path / "small.jpg").read_bytes()
    resource = (
        b"Photoshop 3.0\0" + b"8BIM\x04\x0c\0\0" + (28 + len(small)).to_bytes(4, "big") + bytes(28) + small
    )
    block = b"\xff\xe6\x00\x0dGoPro\0depth"
    added = block + b"\xff\xed" + (len(resource) + 2).to_bytes(2, "big") + resource
    source.write_bytes(b"\xff\xd8" + added + source.read_bytes()[2:])
    job = run(source, tmp_path / "b.jpg")
    assert block in job.output.read_bytes()
    found = exiftool.tags("-ThumbnailImage", "-PhotoshopThumbnail", job.output)
    for name in ("IFD1:ThumbnailImage", "Photoshop:PhotoshopThumbnail"):
        small = Image.open(BytesIO(base64.b64decode(found[name].removeprefix("base64:"))))
        assert np.abs(np.array(small) - (255.0 - scene(0, 160, 120))).mean() < 4


def test_what_follows_a_jpeg_is_named(run, scene, tmp_path):
    image = Image.fromarray(scene())
    image.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[image])
    assert "previews" in run(tmp_path / "a.jpg", tmp_path / "b.jpg").findings.notes[0]
    assert Image.open(tmp_path / "b.jpg").format == "JPEG"


def test_a_mosaic_keeps_its_overviews_its_mask_and_its_world_file(run, scene, tmp_path):
    inside = scene()[..., 0] > 60
    with tifffile.TiffWriter(tmp_path / "mosaic.tif", bigtiff=True) as tiff:
        tiff.write(scene(), tile=(16, 16), compression="lzw", extratags=GEOTIFF, metadata=None)
        tiff.write(inside, subfiletype=4, photometric="mask", metadata=None)
        tiff.write(scene()[::2, ::2], tile=(16, 16), subfiletype=1, metadata=None)
    (tmp_path / "mosaic.tfw").write_text("0.01")
    run(tmp_path / "mosaic.tif", tmp_path / "out.tif")
    result = Image.open(tmp_path / "out.tif")
    assert np.array_equal(result, np.dstack([255 - scene(), inside * 255]))
    assert result.tag_v2[33550] == (0.01, 0.01, 0)
    result.seek(1)
    assert np.abs(np.array(result)[..., :3] - (255.0 - scene()[::2, ::2])).mean() < 2
    assert (tmp_path / "out.tfw").read_text() == "0.01"


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.ppm"])
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_a_damaged_photo_is_done_or_gets_a_clear_error(name, exiftool, run, scene, tmp_path):
    whole = described(
        exiftool, tmp_path / name, scene(0, 6, 4), name in ("a.png", "a.tif", "a.ppm")
    ).read_bytes()

    @settings(derandomize=True, deadline=None, max_examples=60, database=None)
    @given(
        st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), max_size=4), st.integers(0, 300)
    )
    def check(changes, cut):
        damaged = bytes(changes.get(place, byte) for place, byte in enumerate(whole))
        (tmp_path / name).write_bytes(damaged[: len(whole) - cut * (cut % 4 == 0)])
        with suppress(EnhanceError):
            assert run(tmp_path / name, tmp_path / "out" / name, force=True).done == 1

    check()
