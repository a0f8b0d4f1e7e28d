"""One camera's subscriptions, and what can be wrong with them."""

import time
from collections import deque
from collections.abc import Callable
from itertools import pairwise

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from uw_enhance_ros.messages import stamp_ns
from uw_enhance_ros.ros.enhance.health import WINDOW_SECONDS, Fault, Series, StampAge
from uw_enhance_ros.ros.enhance.names import ImageTopics
from uw_enhance_ros.ros.enhance.settings import Settings
from uw_enhance_ros.ros.enhance.subscription import FollowingSubscription
from uw_enhance_ros.ros.images import CameraMessage

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
STALE_REMEDY = "shorten the queues before this node, or synchronise the camera's clock with this computer's"
_TRANSPORT_REMEDY = (
    "start the camera driver with the shipped DDS profile (`uw-enhance doctor` prints the line), "
    "make it reliable, or across a network use image_transport:=compressed"
)
_SILENCE_SECONDS = 2.0
_TOLERATED_LOSS = 0.05


def image_topics(node: Node) -> list[str]:
    """The image topics that something other than an enhancing node publishes."""
    return [
        topic
        for topic, types in node.get_topic_names_and_types()
        if IMAGE_TYPES.keys() & types and node.count_publishers(topic) and "/enhanced/" not in topic
    ]


class Input:
    def __init__(
        self,
        node: Node,
        prefix: str,
        topics: ImageTopics,
        group: CallbackGroup,
        on_image: Callable[[CameraMessage], None],
        on_info: Callable[[CameraInfo], None] | None,
    ) -> None:
        self.prefix, self.topics = prefix, topics
        self.received, self.lost, self.ages = Series(), Series(), Series()
        self._node, self._group, self._on_image = node, group, on_image
        self._age = StampAge()
        self._arrivals: deque[float] = deque(maxlen=4)
        self._unpublished_at = time.monotonic()
        self._forms = {
            "raw": self._subscription(Image, topics.raw),
            "compressed": self._subscription(CompressedImage, topics.compressed),
        }
        self.images = self._forms["raw"]
        self._info = on_info and FollowingSubscription(
            node, CameraInfo, topics.info, on_info, group, latched=True
        )

    def follow(self, settings: Settings) -> None:
        chosen = self._forms["compressed" if self.topics.named_compressed else settings.image_transport]
        if chosen is not self.images:
            self.images.close()
            self.images = chosen
        self.images.follow(settings.reliability)
        if not self.images.publishers:
            self._unpublished_at = time.monotonic()
        if self._info:
            self._info.follow()

    def close(self) -> None:
        self.images.close()
        if self._info:
            self._info.close()

    @property
    def connecting(self) -> bool:
        """The camera is new, and its first frame is not yet overdue."""
        waited = time.monotonic() - self._unpublished_at
        return bool(self.images.publishers) and waited < _SILENCE_SECONDS and self._silent()

    def fault(self) -> Fault | None:
        if self._silent():
            return self._explain_silence()
        lost = sum(self.lost.values())
        if lost > max(1, _TOLERATED_LOSS * len(self.received.values())):
            return Fault(
                "lost",
                f"{lost:.0f} frames of {self.images.topic} were lost in transport in the last "
                f"{WINDOW_SECONDS:g} s",
                _TRANSPORT_REMEDY,
            )
        return None

    def _subscription(self, kind: type, topic: str) -> FollowingSubscription:
        return FollowingSubscription(
            self._node,
            kind,
            topic,
            self._receive,
            self._group,
            lost=lambda count: self.lost.add(count, count),
        )

    def _receive(self, message: CameraMessage) -> None:
        self._arrivals.append(time.monotonic())
        age = self._age(stamp_ns(message) / 1e9, self._node.get_clock().now().nanoseconds / 1e9)
        self.received.add()
        if age is not None:
            self.ages.add(age)
        self._on_image(message)

    def _silent(self) -> bool:
        if not self._arrivals:
            return True
        # A survey camera that takes a picture every few seconds is slow, not silent.
        period = min((b - a for a, b in pairwise(self._arrivals)), default=0.0)
        return time.monotonic() - self._arrivals[-1] > max(_SILENCE_SECONDS, 2 * period)

    def _explain_silence(self) -> Fault:
        images = self.images
        if not images.publishers:
            for form, other in self._forms.items():
                if other is not images and self._node.count_publishers(other.topic):
                    remedy = (
                        "remap to that topic"
                        if self.topics.named_compressed
                        else f"set image_transport:={form}"
                    )
                    return Fault("form", f"the camera publishes only {other.topic}", remedy)
            seen = ", ".join(image_topics(self._node)[:6]) or "none"
            return Fault(
                "no camera",
                f"no camera publishes {images.topic}",
                f"start it, or remap {self.prefix}image_raw to its topic (image topics now: {seen})",
            )
        types = {info.topic_type for info in images.publishers}
        if images.kind not in map(IMAGE_TYPES.get, types):
            remedy = f"remap {self.prefix}image_raw to an Image topic"
            if "sensor_msgs/msg/CompressedImage" in types:
                remedy = f"set image_transport:=compressed and remap {self.prefix}image_raw/compressed to it"
            return Fault("type", f"{images.topic} carries {', '.join(types)}", remedy)
        if images.reliability == "reliable" and images.best_effort_camera:
            return Fault(
                "qos",
                f"{images.topic} is best effort, which a reliable subscription cannot hear",
                "set reliability:=auto, with no QoS override",
            )
        return Fault(
            "silent",
            f"{images.topic} has a publisher, but no frames arrive",
            f"if the camera is running, they are lost in transport; {_TRANSPORT_REMEDY}",
        )
