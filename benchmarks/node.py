"""Feeds a video to a real node process, and then to a bare relay node, and compares what comes out.

Latency runs from the camera's publish() to the consumer, so it is also the frame's age there. The camera and
the consumer share this process. A stereo pair counts when its second eye arrives.
"""

import argparse
import json
import struct
import sys
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import rclpy
from convert import load_clip
from processes import (
    Process,
    cpu_seconds,
    megabytes,
    node_arguments,
    python_process,
    spin_until,
    use_private_domain,
    watch,
)
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from uw_enhance_ros.bench.timing import parse_size
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros.images import ImageWriter, compressed_message
from uw_enhance_ros.ros.process import ros_session

HELD_FRAMES = 45  # decoded beforehand and played to and fro, so that the camera costs almost nothing
START_SECONDS = 180


def parse_arguments(words: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("video", type=Path, help="a video, folder or bag")
    parser.add_argument("--size", default="1280x720", help="WIDTHxHEIGHT")
    parser.add_argument("--rate", type=float, default=30.0, help="frames a second")
    parser.add_argument("--seconds", type=float, default=60.0, help="for the node, and again for the relay")
    parser.add_argument("--model", default="dembff", help="the node's model")
    parser.add_argument("--device", default="auto", help="the node's device")
    parser.add_argument("--threads", default="auto", help="the node's threads")
    parser.add_argument("--transport", choices=["raw", "compressed"], default="raw", help="in and out")
    parser.add_argument("--encoding", choices=["rgb8", "bgr8", "mono8"], default="rgb8", help="the camera's")
    parser.add_argument(
        "--reliability", choices=["best_effort", "reliable"], default="best_effort", help="the camera's"
    )
    parser.add_argument("--stereo", action="store_true", help="stereo_node, with the video in both eyes")
    parser.add_argument("--json", type=Path, help="also write the results here")
    return parser.parse_args(words)


def load_messages(options: argparse.Namespace, count: int = HELD_FRAMES) -> list[Image | CompressedImage]:
    frames = load_clip(options.video, count, parse_size(options.size))
    if options.transport == "raw":
        messages = [ImageWriter().fill(Header(), frame, options.encoding) for frame in frames]
    else:
        messages = [compressed_message(Header(), frame, options.encoding) for frame in frames]
    return messages + messages[-2:0:-1]


class Trial:
    """The camera and the consumer on either side of one process."""

    def __init__(
        self, options: argparse.Namespace, messages: list[Image | CompressedImage], stop: threading.Event
    ) -> None:
        self.options, self.messages, self.stop = options, messages, stop
        self.node = rclpy.create_node("benchmark")
        self.arrivals: dict[int, list[int]] = {}
        self.processing_ms: list[float] = []
        self.health: dict[str, str] = {}
        self.cameras = []
        kind = type(messages[0])
        qos = QoSProfile(depth=5, reliability=ReliabilityPolicy[options.reliability.upper()])
        for source, target in topics(options):
            self.cameras.append(self.node.create_publisher(kind, source, qos))
            self.node.create_subscription(kind, target, self.receive, 5, raw=True)
        watch(self.node, "/diagnostics", self.health.update)
        watch(
            self.node,
            "/left/enhanced/quality" if options.stereo else "/enhanced/quality",
            lambda scores: self.processing_ms.append(float(scores["processing_ms"])),
        )

    def receive(self, serialized: bytes) -> None:
        seconds, nanoseconds = struct.unpack_from("<iI", serialized, 4)  # the stamp follows CDR's own header
        self.arrivals.setdefault(seconds * 10**9 + nanoseconds, []).append(time.time_ns())

    def play(self, process: Process, count: int, rate: float) -> list[int]:
        stamps, start = [], time.monotonic()
        for index in range(count):
            if self.stop.is_set() or process.poll() is not None:
                raise EnhanceError("interrupted" if self.stop.is_set() else "the node exited")
            message = self.messages[index % len(self.messages)]
            stamps.append(time.time_ns())
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamps[-1], 10**9)
            for camera in self.cameras:
                camera.publish(message)
            spin_until(self.node, start + (index + 1) / rate)
        return stamps

    def run(self, arguments: Sequence[object]) -> dict[str, float | None]:
        rate, started = self.options.rate, time.monotonic()
        with python_process(*arguments) as process:
            while not self.arrivals:
                if time.monotonic() - started > START_SECONDS:
                    raise EnhanceError(f"no frame came out within {START_SECONDS} s")
                self.play(process, 1, 10.0)
            start_up = time.monotonic() - started
            self.play(process, round(rate), rate)
            self.processing_ms.clear()
            cpu, began = cpu_seconds(process), time.monotonic()
            stamps = self.play(process, max(round(self.options.seconds * rate), 1), rate)
            cpu, elapsed = cpu_seconds(process) - cpu, time.monotonic() - began
            spin_until(self.node, time.monotonic() + 1.5)
            peak = megabytes(process, "VmHWM")
        self.node.destroy_node()
        whole = [stamp for stamp in stamps if len(self.arrivals.get(stamp, ())) == len(self.cameras)]
        latencies = [(self.arrivals[stamp][-1] - stamp) / 1e6 for stamp in whole]
        return {
            "frames in": len(stamps),
            "camera rate, Hz": len(stamps) / elapsed,
            "frames out, %": 100 * len(whole) / len(stamps),
            "latency p50, ms": percentile(latencies, 50),
            "latency p95, ms": percentile(latencies, 95),
            "latency p99, ms": percentile(latencies, 99),
            "oldest frame, ms": percentile(latencies, 100),
            "processing p50, ms": percentile(self.processing_ms, 50),
            "dropped by the node": float(self.health["dropped"]) if "dropped" in self.health else None,
            "start-up, s": start_up,
            "CPU, % of a core": 100 * cpu / elapsed,
            "peak memory, MB": peak,
        }


def percentile(values: list[float], rank: float) -> float | None:
    return float(np.percentile(values, rank)) if values else None


def topics(options: argparse.Namespace) -> list[tuple[str, str]]:
    suffix = "" if options.transport == "raw" else "/compressed"
    eyes = ("/left", "/right") if options.stereo else ("",)
    return [(f"{eye}/image_raw{suffix}", f"{eye}/enhanced/image{suffix}") for eye in eyes]


def under_test(options: argparse.Namespace) -> list[str]:
    return node_arguments(
        "stereo_node" if options.stereo else "enhance_node",
        model=options.model,
        device=options.device,
        threads=options.threads,
        image_transport=options.transport,
    )


def main() -> None:
    options = parse_arguments()
    messages = load_messages(options)
    relay = [
        Path(__file__).with_name("relay.py"),
        options.transport,
        options.reliability,
        *sum(topics(options), ()),
    ]
    use_private_domain()
    with ros_session(args=[]) as stop:
        trial = partial(Trial, options, messages, stop)
        results = {"node": trial().run(under_test(options)), "relay": trial().run(relay)}

    settings = {name: str(value) for name, value in vars(options).items() if name != "json"}
    print(", ".join(f"{name} {value}" for name, value in settings.items()))
    print(f"{'':<22}{'node':>10}{'relay':>10}")
    for row in results["node"]:
        cells = ("-" if column[row] is None else f"{column[row]:.1f}" for column in results.values())
        print(f"{row:<22}" + "".join(f"{cell:>10}" for cell in cells))
    if options.json:
        options.json.write_text(json.dumps({"settings": settings, **results}, indent=2))


if __name__ == "__main__":
    try:
        main()
    except EnhanceError as error:
        sys.exit(f"error: {error}")
