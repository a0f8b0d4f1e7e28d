"""Every model through every interface, at every size: time a frame, start-up and peak memory.

    python benchmarks/interfaces.py FOOTAGE [--busy] [--models M ...] [--sizes WxH ...] [--interfaces I ...]

api                         A stream's time a frame, beside CLAHE's in the same run.
raw, compressed, stereo     A node's latency from a 30 Hz camera to a consumer, and the share that came out.
bag, video, folder          `uw-enhance run`, on a JPEG MCAP bag, H.264 and JPEG files.
evaluate                    `uw-enhance evaluate` on the video, with its three baselines.

Start-up runs from a new process to its first frame. For a command it is the time on a one-frame input, and
the time a frame is what each further frame adds. Needs Linux.
"""

import argparse
import subprocess
import sys
import threading
import time
from contextlib import nullcontext, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import node
from convert import load_clip, record
from processes import megabytes, use_private_domain

from uw_enhance_ros.bench.timing import SIZES, busy_core, parse_size, time_streams
from uw_enhance_ros.evaluation.methods import DEFAULT_MODELS, load_models
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.ros.process import ros_session

NODES = {"raw": [], "compressed": ["--transport", "compressed"], "stereo": ["--stereo"]}
RECORDINGS = {"bag": "jpeg-mcap", "video": "video", "folder": "folder", "evaluate": "video"}
INTERFACES = ("api", *NODES, *RECORDINGS)
DISTINCT_FRAMES = 8
#: A recording has about this many pixels in all, within FRAME_RANGE: enough to drown the start-up's jitter.
RECORDED_PIXELS, FRAME_RANGE = 200_000_000, (40, 600)
#: `evaluate` is several times slower, and would by default sample a long recording.
EVALUATED_SHARE = 0.2
FIRST_FRAME = """
import sys, numpy
from uw_enhance_ros import Enhancer
Enhancer(sys.argv[1]).stream()(numpy.full((int(sys.argv[3]), int(sys.argv[2]), 3), 99, numpy.uint8), 0)
"""


class Cell(NamedTuple):
    ms: float | None
    p99_ms: float | None
    start_up: float | None
    megabytes: float | None
    note: str = ""


def run_python(*arguments: object) -> tuple[float, float]:
    """Seconds and peak megabytes. getrusage would start from this process's own peak."""
    start, peak = time.perf_counter(), 0.0
    command = [sys.executable, *map(str, arguments)]
    with TemporaryFile() as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        while process.poll() is None:
            with suppress(StopIteration):  # It is exiting.
                peak = megabytes(process, "VmHWM")
            time.sleep(0.01)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read().decode())
    return time.perf_counter() - start, peak


def time_api(model: str, clip: list[Frame], seconds: float) -> Cell:
    size = clip[0].shape[1], clip[0].shape[0]
    clahe, stream = time_streams(load_models([model]), clip, size, frames=100, seconds=seconds)
    note = f"{stream.ratio_to_clahe:.2f} x CLAHE's {clahe.median_ms:.1f}"
    return Cell(stream.median_ms, stream.p99_ms, *run_python("-c", FIRST_FRAME, model, *size), note)


def time_node(options: argparse.Namespace, stop: threading.Event) -> Cell:
    result = node.Trial(options, node.load_messages(options, DISTINCT_FRAMES), stop).run(
        node.under_test(options)
    )
    figures = ("latency p50, ms", "latency p99, ms", "start-up, s", "peak memory, MB")
    note = f"{result['frames out, %']:.0f}% of {result['camera rate, Hz']:.0f} Hz out"
    return Cell(*(result[name] for name in figures), note)  # type: ignore[call-arg, arg-type]


def time_command(interface: str, model: str, sources: dict[int, Path]) -> Cell:
    """`sources` holds a recording of one frame and a longer one, by their lengths."""
    runs = []
    for source in sources.values():
        with TemporaryDirectory() as folder:
            command, name = ("evaluate", "report") if interface == "evaluate" else ("run", source.name)
            words = [command, source, "-o", Path(folder, name), "-m", model]
            runs.append(run_python("-m", "uw_enhance_ros", *words, *["--frames=0"] * (command == "evaluate")))
    (start_up, _), (whole, peak) = runs
    return Cell(1000 * (whole - start_up) / (max(sources) - 1), None, start_up, peak)


def time_interface(interface: str, size: str, options: argparse.Namespace, stop: threading.Event) -> None:
    width, height = parse_size(size)
    clip = load_clip(options.footage, DISTINCT_FRAMES, (width, height))
    length = sorted([*FRAME_RANGE, RECORDED_PIXELS // (width * height)])[1]
    if interface == "evaluate":
        length = round(length * EVALUATED_SHARE)
    with TemporaryDirectory() as short, TemporaryDirectory() as long:
        sources = {
            count: record(RECORDINGS[interface], clip, count, Path(folder))
            for count, folder in ((1, short), (length, long))
            if interface in RECORDINGS
        }
        for model in options.models:
            if interface == "api":
                cell = time_api(model, clip, options.seconds)
            elif interface in NODES:
                words = [options.footage, "--size", size, "--model", model, "--seconds", options.seconds]
                cell = time_node(node.parse_arguments([*map(str, words), *NODES[interface]]), stop)
            else:
                cell = time_command(interface, model, sources)
            figures = ("" if value is None else f"{value:.1f}" for value in cell[:-1])
            print("|", " | ".join([interface, size, model, *figures, cell.note]), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", type=Path, help="a video, folder or bag")
    parser.add_argument("--models", nargs="+", default=[*DEFAULT_MODELS, "uirnet+dembff"])
    parser.add_argument("--sizes", nargs="+", default=SIZES)
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--seconds", type=float, default=2, help="for a stream or a node")
    parser.add_argument("--busy", action="store_true", help="keep one core busy in another process")
    options = parser.parse_args()

    load_models(options.models)  # Fills the caches, as any start but the first finds them.
    use_private_domain()
    print("| Interface | Size | Model | ms | 99% ms | Start-up, s | Peak MB | |\n" + "|---" * 8 + "|")
    with ros_session(args=[]) as stop, busy_core() if options.busy else nullcontext():
        for interface, size in product(options.interfaces, options.sizes):
            if stop.is_set():
                return
            time_interface(interface, size, options, stop)


if __name__ == "__main__":
    main()
