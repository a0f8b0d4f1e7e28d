"""Runs enhance_node through camera restarts, size changes, a looping clock, model switches and bad frames.

Every cycle repeats the same episodes, so the node's memory can be compared from one cycle to another.
Exits 1 if the node crashes, goes quiet for an episode, or its memory grows by more than 5%.
"""

import argparse
import statistics
import sys
import threading
import time
from typing import NamedTuple

import cv2
import numpy as np
import rclpy
from processes import (
    Process,
    megabytes,
    node_arguments,
    python_process,
    spin_until,
    use_private_domain,
    watch,
)
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros.images import ImageWriter
from uw_enhance_ros.ros.process import ros_session, run_node


class Episode(NamedTuple):
    sizes: tuple[tuple[int, int], ...]  # one for each loop of the clock
    encoding: str
    reliability: ReliabilityPolicy


EPISODES = (
    Episode(((1280, 720), (641, 479)), "rgb8", ReliabilityPolicy.BEST_EFFORT),
    Episode(((640, 480), (1920, 1080)), "bgr8", ReliabilityPolicy.RELIABLE),
    Episode(((960, 540), (320, 240)), "mono8", ReliabilityPolicy.BEST_EFFORT),
)
MODELS = ["dembff", "uirnet", "student"]  # one for each episode
RATE = 30
LOOP_FRAMES = 4 * RATE
BAD_EVERY = 47
SWITCH_SECONDS = 300  # a first load exports and compiles the model
ALLOWED_GROWTH = 0.05


def make_camera(episode: Episode) -> Node:
    """A driver that plays like a looping bag, with its own /clock."""
    node = rclpy.create_node("soak_camera")
    images = node.create_publisher(Image, "image_raw", QoSProfile(depth=5, reliability=episode.reliability))
    infos, clock = (
        node.create_publisher(CameraInfo, "camera_info", 5),
        node.create_publisher(Clock, "/clock", 5),
    )
    texture = np.random.default_rng(0).uniform(0.4, 1, (45, 80, 1)) * (50, 160, 180)
    scenes = [
        cv2.resize(texture.astype(np.uint8), (width + LOOP_FRAMES, height)) for width, height in episode.sizes
    ]
    writer, numbers = ImageWriter(), iter(range(sys.maxsize))

    def publish() -> None:
        number = next(numbers)
        loop, step = divmod(number, LOOP_FRAMES)
        header = Header(frame_id="camera")
        header.stamp.sec, header.stamp.nanosec = divmod(10**12 + step * 10**9 // RATE, 10**9)
        image = writer.fill(
            header, scenes[loop % len(scenes)][:, step : step - LOOP_FRAMES], episode.encoding
        )
        if number % BAD_EVERY == BAD_EVERY - 1:
            image.height += 1
        clock.publish(Clock(clock=header.stamp))
        infos.publish(CameraInfo(header=header, width=image.width, height=image.height))
        images.publish(image)

    node.create_timer(1 / RATE, publish)
    return node


class Soak:
    def __init__(self, process: Process, stop: threading.Event) -> None:
        self.process, self.stop = process, stop
        self.node = rclpy.create_node("soak")
        self.frames = 0
        self.health: dict[str, str] = {}
        self.node.create_subscription(Image, "enhanced/image", self.count, 5, raw=True)
        self.node.create_subscription(
            CompressedImage, "enhanced/image/compressed", lambda _: None, 5, raw=True
        )
        watch(self.node, "enhanced/quality", lambda _: None)
        watch(self.node, "/diagnostics", self.health.update)
        self.parameters = self.node.create_client(SetParameters, "enhance_node/set_parameters")
        while self.health.get("state") != "active":
            self.second()

    def count(self, _: bytes) -> None:
        self.frames += 1

    def second(self) -> float:
        """Let a second pass, and give the node's memory."""
        spin_until(self.node, time.monotonic() + 1)
        if self.stop.is_set():
            raise EnhanceError("interrupted")
        if self.process.poll() is not None:
            raise EnhanceError(f"the node exited with {self.process.returncode}")
        # Not the libraries' pages, which the kernel takes back and lends again as it likes.
        return sum(megabytes(self.process, field) for field in ("RssAnon", "RssShmem", "VmSwap"))

    def episode(self, number: int, model: str, seconds: int) -> list[float]:
        before = self.frames
        with python_process(__file__, "--camera", number):
            memory = [self.second() for _ in range(seconds // 2)]
            change = Parameter("model", value=model).to_parameter_msg()
            answer = self.parameters.call_async(SetParameters.Request(parameters=[change]))
            memory += [self.second() for _ in range(seconds - seconds // 2)]
            for _ in range(SWITCH_SECONDS):
                if answer.done():
                    break
                self.second()
            else:
                raise EnhanceError(f"the switch to {model} was not answered")
        if not (result := answer.result().results[0]).successful:
            raise EnhanceError(f"the switch to {model} was refused: {result.reason}")
        if self.frames == before:
            raise EnhanceError("no frame came out during an episode")
        return memory


def soak(minutes: float, models: list[str], episode_seconds: int) -> None:
    cycles = max(3, round(60 * minutes / (episode_seconds * len(EPISODES))))
    memory = []
    use_private_domain()
    with (
        ros_session(args=[]) as stop,
        python_process(*node_arguments("enhance_node", use_sim_time="true")) as process,
    ):
        run = Soak(process, stop)
        for cycle in range(cycles):
            samples = [
                sample
                for number in range(len(EPISODES))
                for sample in run.episode(number, models[number % len(models)], episode_seconds)
            ]
            memory.append(min(samples))  # frames in flight come and go, but a leak raises the floor
            counts = ", ".join(
                f"{run.health[key]} {key}" for key in ("frames_in", "frames_out", "dropped", "lost", "bad")
            )
            print(f"cycle {cycle + 1}/{cycles}: {memory[-1]:.0f} MB, {counts}", flush=True)
        run.node.destroy_node()

    # The first quarter is left out: buffers and shared memory are still being touched for the first time.
    quarter = max(cycles // 4, 1)
    early, late = statistics.mean(memory[quarter : 2 * quarter]), statistics.mean(memory[-quarter:])
    growth = late / early - 1
    print(f"memory: {early:.0f} MB in the second quarter, {late:.0f} MB in the last ({growth:+.1%})")
    if process.returncode != 0:
        raise EnhanceError(f"the node exited with {process.returncode} on SIGINT")
    if growth > ALLOWED_GROWTH:
        raise EnhanceError(f"memory grew by more than {ALLOWED_GROWTH:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=20.0, help="how long to run")
    parser.add_argument("--models", nargs="+", default=MODELS, help="up to three to switch between")
    parser.add_argument("--episode-seconds", type=int, default=20, help="the life of each camera process")
    parser.add_argument("--camera", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.camera is not None:
        run_node(lambda: make_camera(EPISODES[options.camera]))
        return
    try:
        soak(options.minutes, options.models, options.episode_seconds)
    except EnhanceError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
