"""A video's true timing, whatever its clock did."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.video_clock import Clock
from uw_enhance_ros.media.video_track import Track

pytestmark = pytest.mark.slow  # each starts FFmpeg several times

SOUND = "-f lavfi -i sine=d=1"


def times(ffmpeg, path):
    return np.array([float(frame["pts_time"]) for frame in ffmpeg.frames(path)])


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [("a.h264", 15, "-bf 0"), ("a.h264", 60, ""), ("a.hevc", 12, "-c:v libx265 -x265-params log-level=none")],
)
def test_a_bare_stream_plays_at_the_rate_in_its_header(name, rate, options, ffmpeg, run, tmp_path):
    job = run(ffmpeg.clip(name, options, rate=rate, seconds=1), tmp_path / "out.mp4")
    assert times(ffmpeg, job.output) == pytest.approx(np.arange(rate) / rate, abs=1e-3)
    assert (job.findings.notes, job.findings.problems) == ([], [])


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mjpeg", "-c:v mjpeg -pix_fmt yuvj420p"), ("a.h264", "-bsf:v h264_metadata=tick_rate=90000")],
)
def test_a_bare_stream_without_a_rate_says_so_and_takes_one(name, options, ffmpeg, run, tmp_path):
    source = ffmpeg.clip(name, options)
    assert "--rate sets it" in run(source, tmp_path / "guess.mp4").findings.notes[0]
    run(source, tmp_path / "out.mp4", rate=5)
    assert times(ffmpeg, tmp_path / "out.mp4") == pytest.approx(np.arange(10) / 5, abs=1e-3)


def test_a_rate_is_refused_where_frames_have_times(make_video, run, tmp_path):
    with pytest.raises(EnhanceError, match="--rate does not apply"):
        run(make_video(tmp_path / "in.mp4"), tmp_path / "out.mp4", rate=5)


@pytest.mark.parametrize(
    ("starts", "sound", "options"),
    [((0, 0), "", "-bf 0"), ((0, 0, 0), SOUND, ""), ((600, 0), SOUND, "-bf 0"), ((0, 3000, 5), SOUND, "")],
)
def test_joined_pieces_follow_each_other(starts, sound, options, ffmpeg, run, tmp_path):
    pieces = [
        ffmpeg.clip(
            "part.ts", f"{options} -c:a aac -output_ts_offset {start}", seconds=1, inputs=sound
        ).read_bytes()
        for start in starts
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(pieces))
    job = run(tmp_path / "joined.ts", tmp_path / "out.mp4")
    assert (job.findings.problems, "its clock jumps" in job.findings.notes[0]) == ([], True)
    assert np.diff(times(ffmpeg, job.output)) == pytest.approx([0.04] * (25 * len(starts) - 1), abs=0.045)
    for stream in ffmpeg.probe(job.output)["streams"]:
        assert float(stream["duration"]) == pytest.approx(len(starts), abs=0.1)


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv", "out.ts"])
def test_what_an_edit_trimmed_off_stays_off(output, ffmpeg, run, tmp_path):
    ffmpeg.clip("long.mp4", seconds=2, inputs="-f lavfi -i sine=d=2")
    ffmpeg("-ss 1 -i long.mp4 -c copy in.mp4")
    job = run(tmp_path / "in.mp4", tmp_path / output)
    assert float(ffmpeg.probe(job.output)["format"]["duration"]) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("name", ["in.mkv", "in.ts"])
def test_a_true_pause_stays(name, make_video, run, tmp_path):
    stamps = [0, 40, 80, 120, 4000, 4040] + [30_000] * (name == "in.mkv")
    run(make_video(tmp_path / name, stamps), tmp_path / "out.mp4")
    shown = [shot.stamp for shot in open_cameras(tmp_path / "out.mp4")[0].frames()]
    assert shown == pytest.approx(np.array(stamps) / 1000)


@pytest.mark.parametrize(("sound", "start"), [("", 0), ("-f lavfi -i sine=d=12", 10)])
def test_a_first_key_frame_may_come_late(sound, start, ffmpeg, run, tmp_path):
    ffmpeg.clip("whole.ts", "-g 50 -bf 0 -sc_threshold 0", seconds=12, rate=5, inputs=sound)
    ffmpeg(r"-i whole.ts -c copy -bsf:v 'noise=drop=lt(n\,3)' -copyinkf late.ts")
    job = run(tmp_path / "late.ts", tmp_path / "out.mkv")
    assert (job.done, job.total, job.findings.problems) == (10, 10, [])
    assert "starts 47 frame(s) before a key frame" in job.findings.notes[0]
    assert times(ffmpeg, job.output) == pytest.approx(start + np.arange(10) / 5, abs=0.05)


def test_frames_that_a_decoder_drops_without_a_word_are_a_loss(ffmpeg, run, tmp_path):
    first = ffmpeg.clip("part.ts", "-c:v mpeg2video").read_bytes()
    (tmp_path / "joined.ts").write_bytes(
        first + ffmpeg.clip("part.ts", "-c:v mpeg2video -s 128x96").read_bytes()
    )
    job = run(tmp_path / "joined.ts", tmp_path / "out.mp4")
    assert job.findings.problems == [f"{job.source}: {20 - job.done} damaged frame(s)"] * (job.done < 20)


def test_joined_matroska_and_a_camcorders_tape_keep_their_length(ffmpeg, run, tmp_path):
    (tmp_path / "joined.mkv").write_bytes(
        2 * ffmpeg.clip("part.mkv", "-bf 0 -live 1", seconds=0.8).read_bytes()
    )
    ffmpeg.clip("tape.dv", "-c:v dvvideo -s 720x576", seconds=0.12)
    for name, count in ("joined.mkv", 40), ("tape.dv", 3):
        job = run(tmp_path / name, tmp_path / f"{name}.mp4")
        assert times(ffmpeg, job.output) == pytest.approx(np.arange(count) / 25)


def test_a_late_clock_starts_at_zero_with_its_telemetry_beside_it(ffmpeg, run, tmp_path):
    source = ffmpeg.clip("dive.mkv", "-bf 0 -output_ts_offset 600")
    for name in ("dive.ass", "dive.en.SRT", "dive.mkv.json", "dive.2.srt", "dive2.ass", "dive.zip"):
        (tmp_path / name).write_text(name)
    job = run(source, tmp_path / "out/clear.mp4")
    assert (times(ffmpeg, job.output)[0], job.findings.problems) == (0, [])
    copies = {path.name: path.read_text() for path in job.output.parent.iterdir() if path != job.output}
    assert copies == {
        "clear.ass": "dive.ass",
        "clear.en.SRT": "dive.en.SRT",
        "clear.mp4.json": "dive.mkv.json",
    }

    job.output.unlink()
    with pytest.raises(EnhanceError, match=r"clear\.ass exists"):
        run(source, job.output)
    run(source, tmp_path / "dive.mp4")  # which shares the sidecars
    assert (tmp_path / "dive.ass").read_text() == "dive.ass"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(3, 20)), min_size=1, max_size=6))
def test_time_never_goes_back_and_sound_stays_in_step(pieces):
    tick = Fraction(1, 25)
    clock = Clock(pieces[0][0] * tick, tick, leaps=True)
    streams = [SimpleNamespace(index=0, type="video"), SimpleNamespace(index=1, type="audio")]
    shown = []
    for stamp in (stamp for start, length in pieces for stamp in range(start, start + length)):
        pair = [
            SimpleNamespace(stream=each, time_base=tick, pts=stamp, dts=stamp, duration=1) for each in streams
        ]
        for packet in pair:
            clock.restamp(packet)
        assert pair[0].pts == pair[1].pts
        shown.append(pair[0].pts)
    assert shown[0] == 0
    assert 1 <= np.diff(shown).min() <= np.diff(shown).max() <= 250


@pytest.mark.parametrize(
    ("name", "options", "skips"),
    [
        ("a.mp4", "-g 12", True),
        ("a.mkv", "-x264-params keyint=12:open-gop=1:b-adapt=0:scenecut=0", True),
        ("a.ts", "-c:v libx265 -x265-params keyint=12:log-level=none", True),
        ("a.mp4", "-x264-params keyint=12:intra-refresh=1", False),
        ("a.avi", "-g 12", False),
    ],
)
def test_a_few_frames_of_a_video_cost_little_and_are_the_same(name, options, skips, ffmpeg, monkeypatch):
    (camera,) = open_cameras(ffmpeg.clip(name, options, seconds=6))
    every, chosen = list(camera.frames()), [2, 3, 59, 60, 149]
    decoded, decode = [], Track.decode
    monkeypatch.setattr(Track, "decode", lambda track, packet: decoded.append(1) or decode(track, packet))
    shots = list(camera.frames(chosen.__contains__))
    assert [(shot.index, shot.stamp) for shot in shots] == [(index, every[index].stamp) for index in chosen]
    assert all(np.array_equal(shot.rgb, every[shot.index].rgb) for shot in shots)
    assert camera.findings.problems == []
    assert len(decoded) < 70 or not skips
