"""Writers and readers that are not ours: FFmpeg's commands and ExifTool."""

import json
import shlex
import shutil
import subprocess

import numpy as np
import pytest


class Same:
    """An enhancer that changes nothing, as at strength 0."""

    def __call__(self, rgb):
        return rgb

    def stream(self, *, smoothing):
        return lambda rgb, stamp: rgb


class FFmpeg:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, words):
        return subprocess.check_output(["ffmpeg", "-v", "error", "-y", *shlex.split(words)], cwd=self.folder)

    def clip(self, name, options="", *, seconds=0.4, rate=25, inputs=""):
        """A test card as H.264, unless the options say otherwise."""
        card = f"-f lavfi -i testsrc2=s=96x64:r={rate}:d={seconds}"
        self(f"{card} {inputs} -c:v libx264 -preset veryfast -pix_fmt yuv420p {options} '{name}'")
        return self.folder / name

    def probe(self, path):
        shown = ["-show_format", "-show_streams", "-show_chapters", "-count_frames"]
        return json.loads(subprocess.check_output(["ffprobe", "-v", "quiet", "-of", "json", *shown, path]))

    def frames(self, path):
        shown = ["-select_streams", "v:0", "-show_frames"]
        text = subprocess.check_output(["ffprobe", "-v", "quiet", "-of", "json", *shown, path])
        return json.loads(text)["frames"]

    def planes(self, path, dtype=np.uint8, track=0):
        """Every sample as it is stored."""
        return np.frombuffer(self(f"-i '{path}' -map v:{track} -vsync 0 -f rawvideo -"), dtype).astype(float)


@pytest.fixture
def same():
    return Same()


@pytest.fixture
def ffmpeg(tmp_path):
    if not shutil.which("ffprobe"):
        pytest.skip("FFmpeg's commands are not installed")
    return FFmpeg(tmp_path)


@pytest.fixture(scope="session")
def exiftool():
    """Runs it, with one process for all tests. `tags` gives every tag of a file, by group and name."""
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["exiftool", "-stay_open", "True", "-@", "-"], **pipes) as process:

        def call(*words):
            print(*words, "-execute", sep="\n", file=process.stdin, flush=True)
            return "".join(iter(process.stdout.readline, "{ready}\n"))

        call.tags = lambda *words: json.loads(call("-j", "-n", "-b", "-a", "-u", "-G1", *words))[0]
        yield call
        print("-stay_open\nFalse", file=process.stdin, flush=True)
