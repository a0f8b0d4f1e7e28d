"""Data sets, cards of clips, and recordings written as frames."""

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.images import read_rgb


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_depth_and_tables_go_along_unchanged(run, scene, tmp_path):
    grey, millimetres = scene()[..., 1], scene()[..., 0].astype(np.uint16) * 30
    cameras = {"imgs/0.png": scene(), "depth_30m/0.png": scene(), "depth_40m/0.png": grey}
    maps = {"Depth/0.png": millimetres, "imgs/0_DEPTH_mm.png": millimetres, "depth_maps/0.png": grey}
    maps |= {"disparity/0.pgm": millimetres, "range/0.tif": np.float32(grey)}
    for name, values in (cameras | maps).items():
        (path := tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (tifffile.imwrite if name.endswith("tif") else cv2.imwrite)(str(path), values)
    (tmp_path / "set/times.csv").write_text("0,0.png\n")
    job = run(tmp_path / "set", tmp_path / "out")
    assert (job.done, job.findings.problems, names(job.output)) == (3, [], names(job.source))
    for name in [*maps, "times.csv"]:
        assert (job.output / name).read_bytes() == (job.source / name).read_bytes()
    for name in cameras:
        assert np.array_equal(read_rgb(job.output / name), 255 - read_rgb(job.source / name))
    assert {shot.name for shot in open_cameras(job.source)[0].frames()} == set(cameras)
    with pytest.raises(EnhanceError, match=r"holds no pictures.*as depth"):
        run(job.source / "Depth", tmp_path / "none")


def test_a_card_of_clips_is_a_batch(make_video, run, scene, tmp_path):
    (card := tmp_path / "card/DCIM").mkdir(parents=True)
    for name in ("A001.MP4", "A002.mkv", "A002.h264", "A003.flv"):
        make_video(card / name)
    (card / "A001.SRT").write_text("depth")
    job = run(card.parent, tmp_path / "out")
    assert (job.done, job.total, job.findings.problems) == (40, 40, [])
    written = ["A001.MP4", "A002.h264.mkv", "A002.mkv", "A003.mkv"]
    assert names(job.output / "DCIM") == sorted([*written, "A001.SRT"])
    for name in written:
        assert (
            np.abs(next(open_cameras(job.output / "DCIM" / name)[0].frames()).rgb - (255.0 - scene())).mean()
            < 4
        )


def test_what_a_folder_loses_is_a_problem_and_the_rest_is_done(run, scene, tmp_path):
    ((folder := tmp_path / "in") / "d").mkdir(parents=True)
    Image.fromarray(scene()).save(folder / "a.png")
    lost = ["b.HEIC", "c.mp4", "d/log.mcap", "e.csv"]
    for name in lost[:-1]:
        (folder / name).write_text("unreadable")
    (folder / lost[-1]).symlink_to("nowhere")
    job = run(folder, tmp_path / "out")
    assert names(job.output) == ["a.png"]
    assert all(name in problem for name, problem in zip(lost, job.findings.problems, strict=True))


def test_a_video_becomes_frames_named_by_their_times(make_video, run, scene, tmp_path):
    source = make_video(tmp_path / "in.mp4", [0, 40, 80, 300, 333, 900, 12_040], audio="aac")
    job = run(source, tmp_path / "all")
    assert (len(names(job.output)), "sound" in job.findings.notes[0]) == (7, True)
    job = run(source, tmp_path / "some", every=3, frames="jpg")
    assert names(job.output) == [
        "000000_0.000000000.jpg",
        "000003_0.300000000.jpg",
        "000006_12.040000000.jpg",
    ]
    assert (job.done, job.total) == (3, 3)
    assert np.abs(np.array(Image.open(job.output / names(job.output)[1])) - (255.0 - scene(3))).mean() < 4


def test_a_bags_cameras_become_frames_named_by_their_stamps(jazzy, run, scene, tmp_path):
    records = [
        record
        for index in range(3)
        for record in (
            jazzy.image("/left/image_raw", index),
            jazzy.image("/right/image_raw", index, np.ascontiguousarray(scene()[..., 1]), "mono8"),
        )
    ]
    source = jazzy.write(tmp_path / "dive", records)
    job = run(source, tmp_path / "both", every=2)
    stamped = ["000000_1700000000.123456789.png", "000002_1700000000.323456789.png"]
    assert names(job.output) == [f"{eye}_image_raw/{name}" for eye in ("left", "right") for name in stamped]
    assert np.array_equal(Image.open(job.output / "left_image_raw" / stamped[1]), 255 - scene(2))
    assert np.array_equal(Image.open(job.output / "right_image_raw" / stamped[1]), 255 - scene()[..., 1])
    job = run(source, tmp_path / "one", frames="tif", topics=["/left/image_raw"])
    assert np.array_equal(Image.open(job.output / "000001_1700000000.223456789.tif"), 255 - scene(1))


def test_a_video_of_a_folder_lacks_its_clips(make_video, run, scene, tmp_path):
    (tmp_path / "card").mkdir()
    Image.fromarray(scene()).save(make_video(tmp_path / "card/b.mp4").with_name("a.png"))
    job = run(tmp_path / "card", tmp_path / "out.mp4")
    assert job.findings.problems == ["clips are not joined into a video: b.mp4"]


@pytest.mark.parametrize("output", ["loop", "loop/inside"])
def test_an_output_that_is_a_loop_of_links_is_refused(output, make_video, run, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(EnhanceError, match="loop"):
        run(make_video(tmp_path / "in.mp4"), tmp_path / output)


def test_frames_need_a_recording_and_a_folder(make_video, run, tmp_path):
    with pytest.raises(EnhanceError, match="--every"):
        run(make_video(tmp_path / "in.mp4"), tmp_path / "out.mp4", every=2)
