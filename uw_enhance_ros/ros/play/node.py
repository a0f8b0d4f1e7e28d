"""Publishes footage at its own pace, or a network camera as it comes."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.time import Time
from rosgraph_msgs.msg import Clock as ClockMessage
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from uw_enhance_ros.media import Camera, Findings, Shot
from uw_enhance_ros.ros.images import ImageWriter
from uw_enhance_ros.ros.parameters import declare
from uw_enhance_ros.ros.play.address import Address, is_address
from uw_enhance_ros.ros.play.footage import open_dive, open_recording, schedule
from uw_enhance_ros.ros.play.live import LiveCamera
from uw_enhance_ros.ros.play.settings import PlaySettings

_CLOCK_SECONDS = 0.025  # as `ros2 bag play --clock`
_SETTLE_SECONDS = 0.5  # a subscriber learns of the match a moment after the publisher does


class PlayNode(Node):
    """Plays on a thread of its own, and ends the process after the last frame."""

    def __init__(self) -> None:
        super().__init__("play_node")
        self._settings = settings = declare(self, PlaySettings)
        self._stop = threading.Event()
        self._findings = Findings()
        if is_address(settings.source):
            play = partial(self._relay, LiveCamera(Address(settings.source), self.get_logger(), self._stop))
        else:
            camera = (
                open_recording(settings.source, settings.topic)
                if settings.source
                else open_dive(settings.width, settings.height)
            )
            play, self._findings = partial(self._play, camera), camera.findings
        self._images = self.create_publisher(Image, "image_raw", 5)
        self._clock_publisher: Publisher | None = None
        self._bag_ns: int | None = None
        self._told: set[str] = set()
        self._thread = ThreadPoolExecutor(1, "play")
        self._playing = self._thread.submit(play)
        self.create_timer(0.1, self._supervise, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def destroy_node(self) -> None:
        self._stop.set()
        self._thread.shutdown()
        super().destroy_node()

    def _supervise(self) -> None:
        finished, findings = self._playing.done(), self._findings
        for text in (*findings.notes, *findings.problems):
            if text not in self._told:
                self._told.add(text)
                self.get_logger().warning(text)
        if finished:
            self._playing.result()  # raises what the thread raised
            raise SystemExit(0)

    def _play(self, camera: Camera) -> None:
        settings, writer, count, due = self._settings, ImageWriter(), 0, 0.0
        for wait, shot in schedule(camera, fps=settings.fps, loop=settings.loop, duration=settings.duration):
            bag_ns = shot.received_ns if settings.keep_stamps else None
            if not count:
                self._begin(camera.name, with_clock=bag_ns is not None)
            # After a stall it carries on from now: a burst would only be dropped.
            due = max(due + wait, time.monotonic())
            self._wait_until(due, bag_ns)
            if self._stop.is_set():
                return
            self._images.publish(writer.fill(self._header(shot), shot.rgb, shot.encoding))
            count += 1
        self._images.wait_for_all_acked(Duration(seconds=2))
        self.get_logger().info(f"played {count} frames")

    def _relay(self, camera: LiveCamera) -> None:
        self._begin(camera.name, with_clock=False)
        writer, ending = ImageWriter(), 0.0
        for rgb, _ in camera.pictures():
            ending = ending or time.monotonic() + (self._settings.duration or math.inf)
            if time.monotonic() >= ending:
                return
            header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.frame_id)
            self._images.publish(writer.fill(header, rgb, "rgb8"))

    def _begin(self, name: str, *, with_clock: bool) -> None:
        if with_clock:
            self._clock_publisher = self.create_publisher(ClockMessage, "/clock", 10)
        if wanted := self._settings.subscribers:
            self.get_logger().info(f"waiting for {wanted} subscriber(s) to {self._images.topic_name}")
            while self._images.get_subscription_count() < wanted and not self._stop.wait(0.05):
                pass
            self._stop.wait(_SETTLE_SECONDS)
        self.get_logger().info(f"playing {name} on {self._images.topic_name}")

    def _wait_until(self, due: float, bag_ns: int | None) -> None:
        """Meanwhile /clock runs evenly from the last frame's time in the bag to this one's."""
        if self._clock_publisher is None or bag_ns is None:
            self._stop.wait(due - time.monotonic())
            return
        gap_ns, whole = max(0, bag_ns - (self._bag_ns or bag_ns)), due - time.monotonic()
        left, self._bag_ns = whole, bag_ns
        while not self._stop.wait(min(left, _CLOCK_SECONDS)):
            left = due - time.monotonic()
            now_ns = bag_ns - round(gap_ns * left / whole) if left > 0 else bag_ns
            self._clock_publisher.publish(ClockMessage(clock=Time(nanoseconds=now_ns).to_msg()))
            if left <= 0:
                return

    def _header(self, shot: Shot) -> Header:
        stamp_ns = shot.stamp_ns if self._settings.keep_stamps else None
        stamp = self.get_clock().now() if stamp_ns is None else Time(nanoseconds=stamp_ns)
        return Header(stamp=stamp.to_msg(), frame_id=shot.frame_id or self._settings.frame_id)
