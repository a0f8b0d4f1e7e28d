"""Sends H.264 over RTP on the loopback interface, as a BlueROV2 does, through play_node and enhance_node.

Delay runs from a frame's first packet to the enhanced frame's arrival, so it leaves out the camera's encoder.
Each frame carries its number as a row of dark and bright squares. Exits 1 if under 95% of frames come out.
"""

import argparse
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import rclpy
from convert import back_and_forth, load_clip
from processes import cpu_seconds, node_arguments, python_process, spin_until, use_private_domain
from sensor_msgs.msg import Image

from uw_enhance_ros.bench.timing import parse_size
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros.process import ros_session

RATE = 30
BITS = 7
LOOP_FRAMES = 4 * RATE  # encoded beforehand; their numbers fit BITS, and no delay is as long
KEY_EVERY = RATE
SQUARE = 32  # pixels a side. They lie in the middle row, and are followed by a dark and a bright one
DARK, BRIGHT = 40, 200
START_SECONDS = 180
WANTED_PERCENT = 95


def encode(video: Path, size: tuple[int, int], megabits: float) -> list[bytes]:
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt = *size, "yuv420p"
    encoder.time_base, encoder.framerate = Fraction(1, RATE), Fraction(RATE)
    encoder.bit_rate = round(megabits * 1e6)
    # One slice a frame and no B-frames, like a camera's own encoder.
    encoder.thread_count = 1
    encoder.options = {"preset": "superfast", "tune": "zerolatency", "g": str(KEY_EVERY), "sc_threshold": "0"}
    packets, top = [], size[1] // 2
    for number, rgb in back_and_forth(load_clip(video, LOOP_FRAMES // 2 + 1, size), LOOP_FRAMES):
        marked = rgb.copy()
        for place, bit in enumerate([*(number >> shift & 1 for shift in range(BITS)), 0, 1], start=1):
            marked[top : top + SQUARE, place * SQUARE : (place + 1) * SQUARE] = BRIGHT if bit else DARK
        frame = av.VideoFrame.from_ndarray(marked, "rgb24")
        frame.pts = number
        packets += map(bytes, encoder.encode(frame))
    return packets


def number_of(serialized: bytes, size: tuple[int, int]) -> int:
    """An Image ends with its pixels."""
    width, height = size
    rgb = np.frombuffer(serialized, np.uint8)[-3 * width * height :].reshape(height, width, 3)
    *bits, dark, bright = rgb[(height + SQUARE) // 2, 3 * SQUARE // 2 :: SQUARE][: BITS + 2].mean(axis=1)
    return sum(int(level > (dark + bright) / 2) << shift for shift, level in enumerate(bits))


def send(
    packets: list[bytes], port: int, size: tuple[int, int], sent: list[float], done: threading.Event
) -> None:
    """Appends the moment of each frame to `sent`."""
    with av.open(f"rtp://127.0.0.1:{port}?localaddr=127.0.0.1", "w", format="rtp") as container:
        stream, start = container.add_stream("libx264", RATE, width=size[0], height=size[1]), time.monotonic()
        container.start_encoding()
        while not done.wait(start + len(sent) / RATE - time.monotonic()):
            packet = av.Packet(packets[len(sent) % len(packets)])
            packet.stream, packet.time_base = stream, Fraction(1, RATE)
            packet.pts = packet.dts = len(sent)
            sent.append(time.monotonic())
            container.mux(packet)


def measure(options: argparse.Namespace, stop: threading.Event) -> float:
    """Prints the figures, and gives the percentage of frames out."""
    size = parse_size(options.size)
    packets = encode(options.video, size, options.megabits)
    with socket.socket(type=socket.SOCK_DGRAM) as vacant:
        vacant.bind(("127.0.0.1", 0))
        port = vacant.getsockname()[1]
    sent: list[float] = []
    delays: dict[int, float] = {}

    def receive(serialized: bytes) -> None:
        now, newest = time.monotonic(), len(sent) - 1
        index = newest - (newest - number_of(serialized, size)) % LOOP_FRAMES
        delays[index] = now - sent[index]

    node, done = rclpy.create_node("benchmark"), threading.Event()
    node.create_subscription(Image, "enhanced/image", receive, 5, raw=True)
    with (
        python_process(*node_arguments("play_node", source=f"udp://127.0.0.1:{port}")) as player,
        python_process(
            *node_arguments("enhance_node", model=options.model, device=options.device)
        ) as enhancer,
        ThreadPoolExecutor(1) as pool,
    ):

        def listen(seconds: int) -> None:
            for _ in range(seconds):
                spin_until(node, time.monotonic() + 1)
                if sending.done():
                    sending.result()
                if stop.is_set() or player.poll() is not None or enhancer.poll() is not None:
                    raise EnhanceError("interrupted" if stop.is_set() else "a node exited")

        sending = pool.submit(send, packets, port, size, sent, done)
        try:
            while not delays:
                listen(1)
                if len(sent) > START_SECONDS * RATE:
                    raise EnhanceError(f"no frame came out within {START_SECONDS} s")
            listen(2)
            first, cpu = len(sent), [cpu_seconds(player), cpu_seconds(enhancer)]
            listen(options.seconds)
            end, cpu = len(sent), [cpu_seconds(player) - cpu[0], cpu_seconds(enhancer) - cpu[1]]
            listen(2)
        finally:
            done.set()
    node.destroy_node()

    milliseconds = [1e3 * delays[index] for index in range(first, end) if index in delays]
    percent = 100 * len(milliseconds) / (end - first)
    megabits = 8e-6 * RATE * sum(map(len, packets)) / len(packets)
    print(f"{options.size} at {RATE} Hz, {megabits:.1f} Mbit/s, {options.model}")
    print(f"frames out: {len(milliseconds)} of {end - first} ({percent:.1f}%)")
    if milliseconds:
        print(
            "delay, ms: p50 {:.0f}, p95 {:.0f}, p99 {:.0f}".format(*np.percentile(milliseconds, (50, 95, 99)))
        )
    print(
        "CPU, % of a core: play_node {:.0f}, enhance_node {:.0f}".format(
            *(100 * c / options.seconds for c in cpu)
        )
    )
    return percent


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("video", type=Path, help="a video, folder or bag")
    parser.add_argument("--size", default="1920x1080", help="WIDTHxHEIGHT, each even and 320 or more")
    parser.add_argument("--megabits", type=float, default=10.0, help="the stream's bit rate")
    parser.add_argument("--seconds", type=int, default=60, help="how long to measure")
    parser.add_argument("--model", default="dembff", help="the enhancer's model")
    parser.add_argument("--device", default="auto", help="the enhancer's device")
    options = parser.parse_args()
    use_private_domain()
    try:
        with ros_session(args=[]) as stop:
            if measure(options, stop) < WANTED_PERCENT:
                raise EnhanceError(f"under {WANTED_PERCENT}% of the frames came out")
    except EnhanceError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
