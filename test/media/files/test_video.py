import av
import cv2
import numpy as np
import pytest

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.video import ENCODERS, VideoWriter


def shots_of(path):
    (camera,) = open_cameras(path)
    shots = list(camera.frames())
    assert camera.findings.problems == []
    return shots


def sound_of(path):
    with av.open(str(path)) as container:
        return [(each.pts * each.time_base, bytes(each)) for each in container.demux(audio=0) if each.size]


def test_uneven_timing_sound_and_title_are_kept(make_video, run, scene, tmp_path):
    times = [0, 40, 80, 300, 333, 900, 940, 980]
    source = make_video(tmp_path / "Récif 10:30.MP4", times, audio="aac")
    job = run(source, tmp_path / "out.mp4")

    shots = shots_of(tmp_path / "out.mp4")
    assert (job.done, job.findings.problems) == (8, [])
    assert [shot.stamp for shot in shots] == pytest.approx([time / 1000 for time in times])
    for index, shot in enumerate(shots):
        assert np.abs(shot.rgb - (255.0 - scene(index))).mean() < 4
    assert sound_of(tmp_path / "out.mp4") == sound_of(source)
    with av.open(str(tmp_path / "out.mp4")) as container:
        assert container.metadata["title"] == "Récif"


@pytest.mark.parametrize(
    ("source", "output"),
    [("in.mp4", f"out{suffix}") for suffix in ENCODERS]
    + [(f"in.{kind}", "out.mp4") for kind in ("avi", "mkv", "ts")],
)
def test_containers(source, output, make_video, run, tmp_path):
    job = run(make_video(tmp_path / source), tmp_path / output)
    stamps = [shot.stamp for shot in shots_of(tmp_path / output)]
    assert (job.total, job.findings.problems) == (10, [])
    assert np.diff(stamps) == pytest.approx([0.04] * 9, abs=0.002)
    assert stamps[0] < 0.1


@pytest.mark.parametrize(
    ("source", "audio", "output"),
    [
        ("in.avi", "pcm_s16le", "out.mp4"),
        ("in.mov", "pcm_s16le", "out.mkv"),
        ("in.ts", "aac", "out.mp4"),
        ("in.mp4", "aac", "out.avi"),
    ],
)
def test_sound_moves_to_another_container(source, audio, output, make_video, run, tmp_path):
    def samples(path):
        with av.open(str(path)) as container:
            return sum(frame.samples for frame in container.decode(audio=0))

    run(make_video(tmp_path / source, audio=audio), tmp_path / output)
    assert samples(tmp_path / output) >= samples(tmp_path / source) > 0


def test_an_odd_size_stays(make_video, run, tmp_path):
    run(make_video(tmp_path / "in.mp4", size=(47, 33)), tmp_path / "out.mp4")
    assert shots_of(tmp_path / "out.mp4")[0].rgb.shape == (33, 47, 3)


@pytest.mark.parametrize(("degrees", "mirrored"), [(90, False), (-90, False), (180, False), (90, True)])
def test_rotation_is_kept_or_applied(degrees, mirrored, make_video, run, scene, tmp_path):
    source = make_video(tmp_path / "in.mov", [0, 40], turn=(degrees, mirrored))
    shown = np.rot90(scene(), degrees // 90)[:, :: -1 if mirrored else 1]
    for name in ("out.mp4", "out.mkv", "out.avi"):
        run(source, tmp_path / name)
        assert np.abs(shots_of(tmp_path / name)[0].rgb - (255.0 - shown)).mean() < 5
    run(source, tmp_path / "both.mp4", side_by_side=True)
    assert np.abs(shots_of(tmp_path / "both.mp4")[0].rgb - np.hstack([shown, 255.0 - shown])).mean() < 5
    with av.open(str(source)) as before, av.open(str(tmp_path / "out.mp4")) as after:
        assert next(after.decode(video=0)).rotation == next(before.decode(video=0)).rotation


def test_sound_is_never_dropped_silently(make_video, run, tmp_path):
    with pytest.raises(EnhanceError, match=r"cannot hold this video's sound.*\.mkv"):
        run(make_video(tmp_path / "in.mp4", audio="aac"), tmp_path / "out.webm")
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]


@pytest.mark.parametrize(("name", "options"), [("in.mkv", {}), ("in.mp4", {"movflags": "faststart"})])
def test_a_cut_off_video_gives_what_is_there_and_says_so(name, options, make_video, run, tmp_path):
    source = make_video(tmp_path / name, range(0, 4000, 40), options=options)
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 3 // 4])
    job = run(source, tmp_path / "out.mp4")
    assert 30 < job.done == len(shots_of(tmp_path / "out.mp4")) < 90
    assert any("cut short" in problem for problem in job.findings.problems)


def test_a_file_that_is_no_video_gets_one_error(tmp_path):
    (tmp_path / "dive.mp4").write_text("nothing")
    with pytest.raises(EnhanceError, match="not a readable picture, video or bag"):
        open_cameras(tmp_path / "dive.mp4")


def test_the_writer_survives_faulty_stamps_and_a_change_of_size(scene, tmp_path):
    with VideoWriter(tmp_path / "out.mp4", 10) as writer:
        for index, stamp in enumerate([0, 0, 1.7e9, 1.7e9 + 0.5, 3]):
            writer.write(scene(0, 48 + 10 * index), stamp)
    assert [shot.stamp for shot in shots_of(tmp_path / "out.mp4")] == pytest.approx([0, 0.1, 0.2, 0.7, 0.8])
    capture = cv2.VideoCapture(str(tmp_path / "out.mp4"))
    assert np.abs(capture.read()[1][..., ::-1] - scene().astype(float)).mean() < 4


def test_a_real_clip_is_described(data):
    (camera,) = open_cameras(data / "sequences/reef.mp4")
    assert (camera.count, round(camera.rate), next(camera.frames()).rgb.shape) == (273, 30, (720, 1280, 3))
