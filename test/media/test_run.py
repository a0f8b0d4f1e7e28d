"""The command, with the real model."""

import signal
import subprocess
import sys
import time
from contextlib import nullcontext

import cv2
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.cli.main import app
from uw_enhance_ros.cli.termination import tidy_termination


@pytest.fixture
def command():
    return lambda *arguments: CliRunner().invoke(app, ["run", *map(str, arguments)], catch_exceptions=False)


def test_a_bag_gets_the_frames_of_one_stream(command, jazzy, scene, tmp_path):
    source = jazzy.write(tmp_path / "dive", jazzy.dive(4), parts=2)
    result = command(source, "-o", tmp_path / "out", "--device", "cpu", "--smoothing", 0.5, "--strength", 0.8)
    assert result.exit_code == 0
    assert "/cam/image_raw -> /cam/enhanced/image" in result.output

    stream = Enhancer("dembff", device="cpu", strength=0.8).stream(smoothing=0.5)
    images = jazzy.messages(tmp_path / "out", "/cam/enhanced/image")
    assert len(images) == 4
    for index, image in enumerate(images):
        stamp = (image.header.stamp.sec * 10**9 + image.header.stamp.nanosec) / 1e9
        assert np.array_equal(image.data, stream(scene(index), stamp).ravel())


@pytest.mark.parametrize("deep", [False, True])
def test_a_mask_and_a_strength_above_one_reach_the_model(deep, command, scene, tmp_path):
    rgb = scene().astype(np.uint16) * 257 if deep else scene()
    cv2.imwrite(str(tmp_path / "in.png"), rgb[..., ::-1])
    Image.fromarray(np.tile(np.arange(48) >= 16, (32, 1))).save(mask := tmp_path / "mask.png")
    assert (
        command(tmp_path / "in.png", "-o", tmp_path / "out.png", "--mask", mask, "--strength", 2).exit_code
        == 0
    )
    result = cv2.imread(str(tmp_path / "out.png"), cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert np.array_equal(result[:, :16], rgb[:, :16])
    assert np.array_equal(result, Enhancer("dembff", strength=2, mask=mask)(rgb))


def test_every_nth_frame_is_written_as_a_picture(command, make_video, tmp_path):
    command(make_video(tmp_path / "in.mp4"), "-o", tmp_path / "out", "--every", 5, "--frames", "jpg")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "000000_0.000000000.jpg",
        "000005_0.200000000.jpg",
    }


def test_the_exit_status_shows_an_unreadable_file(command, scene, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(scene()).save(tmp_path / "in/good.png")
    (tmp_path / "in/[red]bad:smile:\x1b[2J\udce9.png").touch()
    result = command(tmp_path / "in", "-o", tmp_path / "out")
    assert result.exit_code == 3
    assert r"[red]bad:smile:\x1b[2J\udce9.png" in result.output
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["good.png"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "a b"], "--name"),
        (["--bit-depth", 3], "8 to 16"),
        (["--topic", "/a"], "not a bag"),
        (["--rate", 5], "--rate"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message, command, tmp_path):
    (tmp_path / "in.png").touch()
    with pytest.raises(EnhanceError, match=message):
        command(tmp_path / "in.png", "-o", tmp_path / "out.png", *options)


def interrupt(number, arguments, folder, begun):
    """Start a command, and signal it once `begun` matches in the folder. Gives the exit status."""
    with subprocess.Popen([sys.executable, "-m", "uw_enhance_ros", *arguments]) as process:
        while process.poll() is None and not list(folder.glob(begun)):
            time.sleep(0.01)
        process.send_signal(number)
    return process.returncode


WRITERS = pytest.mark.parametrize(
    ("words", "begun"), [(["run"], ".*.partial/*/*"), (["evaluate", "--frames=0"], ".*.partial/*")]
)


@pytest.fixture
def long_dive(jazzy, tmp_path):
    return jazzy.write(tmp_path / "dive", [jazzy.image("/image_raw", index) for index in range(3000)])


@WRITERS
def test_termination_leaves_nothing_behind(words, begun, long_dive, tmp_path):
    status = interrupt(signal.SIGTERM, [*words, long_dive, "-o", tmp_path / "out"], tmp_path, begun)
    assert status == 128 + signal.SIGTERM
    assert list(tmp_path.iterdir()) == [long_dive]


@WRITERS
def test_a_kill_leaves_nothing_that_looks_finished(words, begun, long_dive, jazzy, run, tmp_path):
    (output := tmp_path / "out").mkdir()
    assert interrupt(signal.SIGKILL, [*words, long_dive, "-o", output], output, begun) == -signal.SIGKILL
    assert [path.match(".*.partial") for path in output.iterdir()] == [True]
    assert not list(output.rglob("metadata.yaml"))
    assert run(jazzy.write(tmp_path / "short", jazzy.dive(2)), output).done == 2


@pytest.mark.parametrize("nohup", [False, True])
def test_a_closed_terminal_ends_a_command_tidily_unless_it_is_ignored(nohup):
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN if nohup else signal.SIG_DFL)
    try:
        with nullcontext() if nohup else pytest.raises(SystemExit, match="129"), tidy_termination():
            assert signal.getsignal(signal.SIGHUP) != signal.SIG_DFL
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, previous)


def test_media_needs_neither_ros_nor_torch():
    code = "import sys, uw_enhance_ros.convert.run; sys.exit(bool({'rclpy', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
