"""One camera's subscriptions, and what can be wrong with them."""

import time
from collections import deque
from collections.abc import Callable
from itertools import pairwise

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import CameraInfo

from uw_enhance_ros.errors import one_line
from uw_enhance_ros.messages import VideoDecoder, is_video, stamp_ns
from uw_enhance_ros.messages.decode import Decodable
from uw_enhance_ros.messages.types import CameraMessage, format_of
from uw_enhance_ros.ros.dds import loss_remedy
from uw_enhance_ros.ros.enhance.health import WINDOW_SECONDS, Fault, Series, StampAge, Trouble
from uw_enhance_ros.ros.enhance.names import ImageTopics
from uw_enhance_ros.ros.enhance.settings import Settings
from uw_enhance_ros.ros.enhance.subscription import FollowingSubscription
from uw_enhance_ros.ros.images import CAMERA_TYPES, message_class

STALE_REMEDY = "shorten the queues before this node, or synchronise the camera's clock with this computer's"
_SILENCE_SECONDS = 2.0
_DISCOVERY_SECONDS = 5.0  # a camera that runs already may take a DDS announcement, 3 s, to be found
_KEY_FRAME_SECONDS = 5.0  # cameras send one every second or two
_TOLERATED_LOSS = 0.05


def image_topics(node: Node) -> list[str]:
    """The image topics that something other than an enhancing node publishes."""
    return [
        topic
        for topic, types in node.get_topic_names_and_types()
        if {*CAMERA_TYPES.values()} & {*types} and node.count_publishers(topic) and "/enhanced/" not in topic
    ]


class Input:
    """Calls `on_image` for each frame. Video is decoded here, since no packet of it may be dropped."""

    def __init__(
        self,
        node: Node,
        prefix: str,
        topics: ImageTopics,
        group: CallbackGroup,
        on_image: Callable[[Decodable], None],
        on_info: Callable[[CameraInfo], None] | None,
        *,
        bad_frames: Trouble | None = None,
    ) -> None:
        self.prefix, self.topics = prefix, topics
        self.received, self.lost, self.ages = Series(), Series(), Series()
        self._node, self._group, self._on_image = node, group, on_image
        self._age = StampAge()
        self._arrivals: deque[float] = deque(maxlen=4)
        self._opened_at = self._unpublished_at = time.monotonic()
        self._forms = {form: self._subscription(form, topic) for form, topic in topics.forms.items()}
        self.format = ""  # of the latest message
        self._bad_frames = bad_frames or Trouble()
        self._video = VideoDecoder()
        self._undecoded_since: float | None = None
        self.images = self._forms["raw"]
        self._info = on_info and FollowingSubscription(
            node, ["sensor_msgs/msg/CameraInfo"], topics.info, on_info, group, latched=True
        )

    def follow(self, settings: Settings) -> None:
        chosen = self._forms[self.topics.named_form or settings.image_transport]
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
        """The node or the camera is new, and the first frame is not yet overdue."""
        now = time.monotonic()
        if not self._arrivals and now - self._opened_at < _DISCOVERY_SECONDS:
            return True
        return (
            bool(self.images.publishers) and now - self._unpublished_at < _SILENCE_SECONDS and self._silent()
        )

    def fault(self) -> Fault | None:
        if self._silent():
            return self._explain_silence()
        if self._undecoded_since and time.monotonic() - self._undecoded_since > _KEY_FRAME_SECONDS:
            return Fault(
                "key frame",
                f"the video on {self.images.topic} has had no key frame that can be decoded",
                "have the camera send one every second or two, each with its SPS and PPS",
            )
        lost = sum(self.lost.values())
        if lost > max(1, _TOLERATED_LOSS * len(self.received.values())):
            return Fault(
                "lost",
                f"{lost:.0f} frames of {self.images.topic} were lost in transport in the last "
                f"{WINDOW_SECONDS:g} s",
                loss_remedy(get_rmw_implementation_identifier()),
            )
        return None

    def _subscription(self, form: str, topic: str) -> FollowingSubscription[CameraMessage]:
        return FollowingSubscription(
            self._node,
            [CAMERA_TYPES[form], *CAMERA_TYPES.values()],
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
        self.format = format_of(message)
        if is_video(message):
            self._decode(message)
        else:
            self._undecoded_since = None
            self._on_image(message)

    def _decode(self, packet: CameraMessage) -> None:
        self._undecoded_since = self._undecoded_since or time.monotonic()
        try:
            frames = self._video.feed(packet)
        except Exception as error:  # this is the executor's thread, where it would end the node
            self._bad_frames.report(one_line(error))
            self._undecoded_since = None
            return
        for frame in frames:
            self._undecoded_since = None
            self._on_image(frame)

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
                        "remap to that topic" if self.topics.named_form else f"set image_transport:={form}"
                    )
                    return Fault("form", f"the camera publishes only {other.topic}", remedy)
            seen = ", ".join(image_topics(self._node)[:6]) or "none"
            return Fault(
                "no camera",
                f"no camera publishes {images.topic}",
                f"start it, or remap {self.prefix}image_raw to its topic (image topics now: {seen})",
            )
        types = {info.topic_type for info in images.publishers}
        if images.type_name not in types:
            remedy = f"remap {self.prefix}image_raw to a camera's topic"
            return Fault("type", f"{images.topic} carries {', '.join(types)}", remedy)
        if message_class(images.type_name) is None:
            return Fault(
                "package",
                f"{images.topic} carries {images.type_name}, whose package is not installed",
                f"install {images.type_name.partition('/')[0]} and start the node again",
            )
        if images.reliability == "reliable" and images.best_effort_camera:
            return Fault(
                "qos",
                f"{images.topic} is best effort, which a reliable subscription cannot hear",
                "set reliability:=auto, with no QoS override",
            )
        return Fault(
            "silent",
            f"{images.topic} has a publisher, but no frames arrive",
            "if the camera is running, they are lost in transport; "
            f"{loss_remedy(get_rmw_implementation_identifier())}",
        )
