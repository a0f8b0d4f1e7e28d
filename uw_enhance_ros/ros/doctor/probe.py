"""Listens to a camera topic as the node would, and says what it finds."""

import os
import threading
import time
from collections.abc import Callable, Iterator

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.node import Node

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.messages import Decoder
from uw_enhance_ros.messages.decode import Decodable
from uw_enhance_ros.ros.doctor.finding import Finding
from uw_enhance_ros.ros.enhance.health import Trouble
from uw_enhance_ros.ros.enhance.inputs import STALE_REMEDY, Input
from uw_enhance_ros.ros.enhance.names import ImageTopics
from uw_enhance_ros.ros.enhance.settings import Settings
from uw_enhance_ros.ros.process import ros_session

#: Time to discover a camera, and then for the node to miss a video's key frame.
_FIRST_FRAME_SECONDS = 10.0
_OTHER_FORMAT = "choose another topic, or change the camera driver's format"
_DEFAULTS = Settings()


def probe(topic: str, seconds: float) -> list[Finding]:
    with ros_session(args=[]) as stop:
        node = rclpy.create_node(f"uw_enhance_doctor_{os.getpid()}")
        try:
            return list(_findings(node, _resolve(node, topic), seconds, stop))
        finally:
            node.destroy_node()


def _resolve(node: Node, topic: str) -> ImageTopics:
    try:
        return ImageTopics.resolve(node, topic)
    except (NameValidationException, RuntimeError, ValueError):
        raise EnhanceError(f"{topic!r} is not a valid topic name; expected one like /cam/image_raw") from None


def _findings(node: Node, topics: ImageTopics, seconds: float, stop: threading.Event) -> Iterator[Finding]:
    newest: dict[str, Decodable] = {}
    bad_packets = Trouble()
    camera = Input(
        node,
        "",
        topics,
        node.default_callback_group,
        lambda image: newest.update(image=image),
        lambda info: newest.update(info=info),
        bad_frames=bad_packets,
    )

    def listen(duration: float, done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + duration
        while time.monotonic() < deadline and not stop.is_set() and not done():
            camera.follow(_DEFAULTS)
            rclpy.spin_once(node, timeout_sec=0.05)

    listen(max(seconds, _FIRST_FRAME_SECONDS), lambda: "image" in newest)
    if "image" in newest:
        listen(seconds, lambda: False)

    for publisher in camera.images.publishers:
        qos = publisher.qos_profile
        policies = f"{qos.reliability.name}, {qos.durability.name}".lower().replace("_", " ")
        yield Finding("publisher", f"{publisher.node_name} on {camera.images.topic}: {policies}")
    if fault := camera.fault():
        yield Finding("topic", fault.cause, fault.remedy)
    if bad_packets.reason:
        yield Finding("encoding", bad_packets.reason, _OTHER_FORMAT)
    if "image" not in newest:
        return
    yield _encoding(newest["image"], camera.format)
    yield Finding("rate", f"{camera.received.rate():.1f} Hz")
    yield _age(camera.ages.percentile(50))
    yield Finding(
        "camera_info", topics.info if "info" in newest else f"none on {topics.info}; it is optional"
    )


def _encoding(image: Decodable, name: str) -> Finding:
    try:
        picture = Decoder().decode(image)
    except EnhanceError as error:
        return Finding("encoding", str(error), _OTHER_FORMAT)
    height, width = picture.rgb.shape[:2]
    return Finding("encoding", f"{width}x{height} {name!r}, which comes out as {picture.encoding}")


def _age(seconds: float | None) -> Finding:
    if seconds is None:
        return Finding("frame age", "unknown: the stamps are zero, repeated or from another clock")
    stale = seconds > _DEFAULTS.max_age
    return Finding("frame age", f"{1e3 * seconds:.0f} ms", STALE_REMEDY if stale else "")
