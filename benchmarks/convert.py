"""What the enhancer adds to a conversion, and whether memory grows with a recording's length.

    python benchmarks/convert.py [--footage VIDEO] [--frames 300] [--rounds 3] [--scratch DIR]

Exits with 1 if a target is missed. The recordings are made here from the footage, or from the simulated
dive, which is enlarged to 720p and so has less detail to compress. Loading the model is timed apart, because
it does not grow with the recording. Needs Linux and 6 GB of disk.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from PIL import Image
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from uw_enhance_ros import Enhancer
from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.run import convert
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.media.bags.serialization import COMPRESSED, IMAGE
from uw_enhance_ros.media.video import VideoWriter
from uw_enhance_ros.messages import compressed_fields, image_fields
from uw_enhance_ros.simulate.dive import Dive

SIZE = (1280, 720)
RATE = 30
DISTINCT_FRAMES = 30
TIME_TARGET = 1.5
MEMORY_TARGET = 1.1
KINDS = ("raw-mcap", "raw-sqlite3", "jpeg-mcap", "video")


class Absent:
    """The enhancer left out."""

    def __call__(self, rgb: Frame) -> Frame:
        return rgb

    def stream(self, *, smoothing: float) -> Callable[[Frame, float], Frame]:
        return lambda rgb, stamp: rgb


def load_clip(footage: Path | None, count: int, size: tuple[int, int] = SIZE) -> list[Frame]:
    if footage:
        return [cv2.resize(shot.rgb, size) for shot in islice(open_cameras(footage)[0].frames(), count)]
    dive = Dive(*size)
    return [dive.frame(index / RATE) for index in range(count)]


def back_and_forth(clip: list[Frame], count: int) -> Iterator[tuple[int, Frame]]:
    loop = clip + clip[-2:0:-1]
    return ((index, loop[index % len(loop)]) for index in range(count))


def record(kind: str, clip: list[Frame], count: int, folder: Path) -> Path:
    if kind == "video":
        with VideoWriter(folder / "in.mp4", RATE) as video:
            for index, rgb in back_and_forth(clip, count):
                video.write(rgb, index / RATE)
        return folder / "in.mp4"
    if kind == "folder":
        (folder / "in").mkdir()
        for index, rgb in back_and_forth(clip, count):
            Image.fromarray(rgb).save(folder / "in" / f"{index:06}.jpg", quality=90)
        return folder / "in"
    pixels, storage = kind.split("-")
    name, fields = (IMAGE, image_fields) if pixels == "raw" else (COMPRESSED, compressed_fields)
    store = get_typestore(Stores.ROS2_JAZZY)
    with Writer(folder / "in", version=9, storage_plugin=StoragePlugin[storage.upper()]) as bag:
        topic = bag.add_connection("/cam/image_raw", name, typestore=store)
        for index, rgb in back_and_forth(clip, count):
            stamp = 10**9 + index * 10**9 // RATE
            moment = store.types["builtin_interfaces/msg/Time"](*divmod(stamp, 10**9))
            header = store.types["std_msgs/msg/Header"](moment, "cam")
            bag.write(
                topic, stamp, store.serialize_cdr(store.types[name](header, **fields(rgb, "bgr8")), name)
            )
    return folder / "in"


def seconds_to_convert(source: Path, enhancer: Enhances) -> float:
    with TemporaryDirectory(dir=source.parent) as folder:
        start = time.perf_counter()
        convert(Job(source, Path(folder, source.name)), enhancer)
        return time.perf_counter() - start


def load(model: str) -> Enhancer:
    enhancer = Enhancer(model, device="cpu")
    enhancer.warm_up()
    return enhancer


def peak_megabytes(source: Path, model: str) -> float:
    """Runs in a fresh process. Unlike getrusage, VmHWM does not start from the parent's peak."""
    seconds_to_convert(source, load(model))
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="dembff")
    parser.add_argument("--footage", type=Path, help="a video, folder or bag to take the frames from")
    parser.add_argument("--frames", type=int, default=300, help="frames of the timed recordings")
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    parser.add_argument("--memory-frames", type=int, default=60, help="and ten times as many; 0 skips it")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to measure")
    options = parser.parse_args()

    start = time.perf_counter()
    enhancer = load(options.model)
    print(f"Loading {options.model} took {time.perf_counter() - start:.1f} s.")
    clip = load_clip(options.footage, min(DISTINCT_FRAMES, options.frames))

    stream, start = enhancer.stream(), time.perf_counter()
    for index, rgb in back_and_forth(clip, options.frames):
        stream(rgb, index / RATE)
    print(f"The enhancer alone: {(time.perf_counter() - start) * 1000 / options.frames:.1f} ms a frame.\n")

    print(f"| 720p | Without, ms a frame | With {options.model} | Ratio | Peak MB | Ten times as long |")
    print("|---|---|---|---|---|---|")
    met = True
    for kind in options.kinds:
        with TemporaryDirectory(dir=options.scratch) as scratch:
            source = record(kind, clip, options.frames, Path(scratch))
            rounds = [
                [seconds_to_convert(source, each) * 1000 / options.frames for each in (Absent(), enhancer)]
                for _ in range(options.rounds)
            ]
        without, enhanced = (statistics.median(column) for column in zip(*rounds, strict=True))
        peaks = []
        for count in (options.memory_frames, options.memory_frames * 10) if options.memory_frames else ():
            with (
                TemporaryDirectory(dir=options.scratch) as scratch,
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
            ):
                source = record(kind, clip, count, Path(scratch))
                peaks.append(process.submit(peak_megabytes, source, options.model).result())
        memory = " | ".join(f"{peak:.0f}" for peak in peaks) or " | "
        print(
            f"| {kind} | {without:.1f} | {enhanced:.1f} | {enhanced / without:.2f} | {memory} |", flush=True
        )
        met &= enhanced <= TIME_TARGET * without and (not peaks or peaks[1] <= MEMORY_TARGET * peaks[0])
    print(f"\nTargets ({TIME_TARGET}x the time, {MEMORY_TARGET}x the memory): {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
