"""`uw-enhance demo`, with its real node processes."""

import os
import re
import signal

import pytest

from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.video import VideoWriter
from uw_enhance_ros.metrics import psnr

pytestmark = pytest.mark.slow

DEMO = ("-m", "uw_enhance_ros", "demo")


@pytest.fixture
def video(tmp_path, scene):
    path = tmp_path / "récif #1: [bold].mp4"
    with VideoWriter(path, rate=10) as writer:
        for index in range(5):
            writer.write(scene(160, 120), index / 10)
    return path


def frames(path):
    return [shot.rgb for shot in open_cameras(path)[0].frames()]


def assert_no_process_is_left(process):
    with pytest.raises(ProcessLookupError):
        os.killpg(process.popen.pid, 0)


def test_a_video_plays_to_its_end_and_an_earlier_demo_is_kept(spawn, video, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo.mp4").write_text("earlier")
    process = spawn(*DEMO, video)
    assert process.wait() == 0, process.log
    assert_no_process_is_left(process)
    assert video.name in process.log
    assert re.search(r"Frames +5 +[1-5]", process.log)
    assert re.search(r"median ms +\d", process.log)
    assert (tmp_path / "demo.mp4").read_text() == "earlier"
    below_the_captions = frames(tmp_path / "demo-2.mp4")[-1][30:]
    source = scene(160, 120)[30:]
    assert psnr(below_the_captions[:, :160], source) > 32 > psnr(below_the_captions[:, 160:], source)


def test_ctrl_c_ends_the_dive_and_keeps_the_video(spawn, attach, tmp_path):
    process = spawn(*DEMO, "--seconds", 0, "--fps", 5, "-o", tmp_path / "dive.mp4")
    namespace = f"/demo_{process.popen.pid}"
    node = attach(process, f"{namespace}/enhance_node")
    images = node.listen(f"{namespace}/enhanced/image")
    node.wait(lambda: len(images) >= 5)
    assert process.stop(signal.SIGINT) == 0, process.log
    assert_no_process_is_left(process)
    assert "simulated dive" in process.log
    assert frames(tmp_path / "dive.mp4")[0].shape == (480, 2 * 854, 3)


def test_a_node_that_cannot_start_ends_the_demo_with_its_reason(spawn, video, tmp_path):
    process = spawn(*DEMO, video, "-m", "nonesuch", "-o", tmp_path / "out.mp4")
    assert process.wait() == 1
    assert_no_process_is_left(process)
    assert re.match("error: .*nonesuch", process.log.splitlines()[-1])
    assert list(tmp_path.iterdir()) == [video]


def test_the_input_is_never_overwritten(spawn, video):
    before = video.read_bytes()
    process = spawn(*DEMO, video, "-o", video, "--force")
    assert process.wait() == 1
    assert "is the input" in process.log
    assert video.read_bytes() == before
