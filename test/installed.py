"""Uses an installed package as a new user would. matrix.py runs it, with `python -I`, in each environment."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np
from mcap.reader import make_reader

import uw_enhance_ros
from uw_enhance_ros.ros.doctor import samples

#: In 8-bit levels: more than a codec changes, and less than enhancing these murky frames does.
CHANGED = 8
BT2020 = 9  # FFmpeg's AVCOL_SPC_BT2020_NCL


def uw_enhance(*words):
    print("$ uw-enhance", *words, flush=True)
    subprocess.run([Path(sys.executable).with_name("uw-enhance"), *words], check=True, timeout=900)


def write_wide_gamut_video(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", samples.RATE)
        stream.width, stream.height, stream.pix_fmt = samples.WIDTH, samples.HEIGHT, "yuv420p10le"
        stream.colorspace = BT2020
        for rgb, _ in samples.murky_frames():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode())


def video_frames(path):
    capture = cv2.VideoCapture(path)
    while (frame := capture.read()[1]) is not None:
        yield frame


def bag_frames(path):
    with Path(path).open("rb") as file:
        for _, _, message in make_reader(file).iter_messages(["/cam/enhanced/image/compressed"]):
            jpeg = message.data[message.data.index(b"\xff\xd8\xff") :]
            yield cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def assert_enhanced(frames, count=samples.COUNT):
    """The frames come from readers that the package does not use for that."""
    raw = np.array([rgb[..., ::-1] for rgb, _ in samples.murky_frames()[:count]], float)
    frames = np.array(list(frames), float)
    assert frames.shape == raw.shape
    assert np.abs(frames - raw).mean() > CHANGED
    assert np.corrcoef(frames[..., 1].ravel(), raw[..., 1].ravel())[0, 1] > 0.7, "it is another scene"


def main():
    package = Path(uw_enhance_ros.__file__).parent
    assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()
    uw_enhance("run", "--help")
    uw_enhance("doctor")
    for name, write in samples.SAMPLES.values():
        write(Path(name))
    write_wide_gamut_video("wide.mkv")

    uw_enhance("run", "sample.jpg", "-o", "out.png", "-m", "uirnet+dembff")
    assert_enhanced([cv2.imread("out.png")], count=1)
    for video in ("sample.mp4", "wide.mkv"):
        uw_enhance("run", video, "-o", f"out-{video}")
        assert_enhanced(video_frames(f"out-{video}"))
    uw_enhance("run", "sample.mcap", "-o", "out.mcap")
    assert_enhanced(bag_frames("out.mcap"))

    uw_enhance("evaluate", "sample.mp4", "-o", "report", "-m", "dembff")
    uw_enhance("export", "-o", "dembff.onnx", "--width=160", "--height=120")
    uw_enhance("demo", "sample.mcap", "-o", "demo.mp4", "--fps=2")
    assert next(video_frames("demo.mp4")).size


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ |= {"UW_ENHANCE_CACHE": f"{folder}/cache", "ROS_LOG_DIR": f"{folder}/log"}
        main()
