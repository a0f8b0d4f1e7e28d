import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.images import list_images, read_rgb


@pytest.mark.parametrize("name", ["a.PNG", "Récif 1.JPG", "a.TIFF", "a.webp", "a.bmp", "a.ppm"])
def test_formats_names_and_odd_sizes(name, run, scene, tmp_path):
    Image.fromarray(scene(0, 47, 33)).save(tmp_path / name)
    run(tmp_path / name, tmp_path / "new folder" / name)
    assert np.abs(read_rgb(tmp_path / "new folder" / name) - (255.0 - read_rgb(tmp_path / name))).mean() < 3


@pytest.mark.parametrize(
    ("mode", "expected"), [("L", "L"), ("LA", "LA"), ("RGBA", "RGBA"), ("P", "RGB"), ("1", "L")]
)
def test_grey_stays_grey_and_alpha_is_kept(mode, expected, run, scene, tmp_path):
    image = (
        Image.fromarray(np.dstack([scene(), scene()[..., 1]]))
        .convert(mode if "A" in mode else "RGB")
        .convert(mode)
    )
    image.save(tmp_path / "in.png")
    run(tmp_path / "in.png", tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as result:
        assert result.mode == expected
        assert np.array_equal(result.convert("RGB"), 255 - np.array(image.convert("RGB")))
        assert "A" not in mode or np.array_equal(result.getchannel("A"), scene()[..., 1])


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("bits", [12, 16])
def test_16_bit_files_read_like_8_bit_ones(suffix, channels, bits, scene, tmp_path):
    rgb = scene() if channels > 1 else scene()[..., [1, 1, 1]]
    values = np.round(rgb[..., ::-1] * ((2**bits - 1) / 255))
    stored = np.dstack([values, np.full(rgb.shape[:2], 65535)])[..., :channels].astype(np.uint16)
    cv2.imwrite(str(tmp_path / f"deep{suffix}"), stored)
    assert np.array_equal(read_rgb(tmp_path / f"deep{suffix}"), rgb)


def test_the_exif_of_an_upright_photo_stays_byte_for_byte(run, scene, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Seacam"
    block = exif.tobytes() + b"what a maker's note points at"
    Image.fromarray(scene()).save(tmp_path / "in.jpg", exif=block)
    run(tmp_path / "in.jpg", tmp_path / "out.jpg")
    assert block in (tmp_path / "out.jpg").read_bytes()


def test_side_by_side(run, scene, tmp_path):
    Image.fromarray(scene()).convert("RGBA").save(tmp_path / "in.png")
    run(tmp_path / "in.png", tmp_path / "out.png", side_by_side=True)
    assert np.array_equal(read_rgb(tmp_path / "out.png"), np.hstack([scene(), 255 - scene()]))


def test_unusable_pictures_are_refused_by_name(scene, tmp_path):
    image = Image.fromarray(scene())
    image.save(tmp_path / "pages.tif", save_all=True, append_images=[image])
    image.convert("F").save(tmp_path / "depth.tif")
    (tmp_path / "huge.ppm").write_bytes(b"P6 9000 9000 255 ")
    image.save(tmp_path / "cut.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:-80])
    reasons = {"pages.tif": "several", "depth.tif": "floating", "huge.ppm": "limit", "cut.jpg": "truncated"}
    for name, reason in reasons.items():
        with pytest.raises(EnhanceError, match=f"{name}: .*{reason}"):
            read_rgb(tmp_path / name)


@pytest.fixture
def tree(scene, tmp_path):
    folder = tmp_path / "photos"
    (folder / "day 2").mkdir(parents=True)
    for index, name in enumerate(["f2.png", "f10.PNG", "day 2/é.png"]):
        Image.fromarray(scene(index)).save(folder / name)
    for name in ("f3.jpg", "._f2.png", "metadata.yaml"):
        (folder / name).write_text("no picture")
    (folder / "day 2/back").symlink_to(folder)
    return folder


def test_a_tree_is_listed_in_natural_order(tree):
    assert [path.name for path in list_images(tree)] == ["é.png", "f2.png", "f3.jpg", "f10.PNG"]
    (camera,) = open_cameras(tree)
    assert [(shot.index, shot.name) for shot in camera.frames()] == [
        (0, "day 2/é.png"),
        (1, "f2.png"),
        (3, "f10.PNG"),
    ]


def test_one_unreadable_file_is_named_and_the_rest_are_done(tree, run, scene, tmp_path):
    job = run(tree, tmp_path / "out")
    assert [path.name for path in list_images(tmp_path / "out")] == ["é.png", "f2.png", "f10.PNG"]
    assert np.array_equal(read_rgb(tmp_path / "out/day 2/é.png"), 255 - scene(2))
    assert job.findings.problems == [f"{tree / 'f3.jpg'}: not a picture, or damaged"]
    assert job.findings.notes == ["copied unchanged: metadata.yaml"]


def test_a_folder_becomes_a_video(tree, run, tmp_path):
    run(tree, tmp_path / "out.mkv", rate=2)
    assert [shot.stamp for shot in open_cameras(tmp_path / "out.mkv")[0].frames()] == [0, 0.5, 1.5]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("a.HEIC", "export them as JPEG"), ("a.dng", "develop them"), ("a.jxl", "kind that is read")],
)
def test_a_photo_in_another_format_is_told_what_to_do(name, advice, run, tmp_path):
    (tmp_path / name).touch()
    for output in ["out.jpg"] + ["out.mp4", "out"] * (name != "a.jxl"):
        with pytest.raises(EnhanceError, match=advice):
            run(tmp_path / name, tmp_path / output)
