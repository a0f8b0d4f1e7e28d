"""An ordinary subscriber to the camera and the enhancer, which measures what arrives."""

from dataclasses import dataclass, field
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import Image

from uw_enhance_ros.messages import Decoder
from uw_enhance_ros.ros.demo.clip import Clip

_QUEUE = 10
_MOST_UNPAIRED = 90  # frames by which a slow model may lag


@dataclass
class Readings:
    size: str = ""
    raw: list[float] = field(default_factory=list)  # the stamps of what arrived
    enhanced: list[float] = field(default_factory=list)
    latencies: list[float] = field(default_factory=list)  # seconds from the stamp to the enhanced frame here
    quality: list[dict[str, float]] = field(default_factory=list)


class Viewer(Node):
    def __init__(self, namespace: str, clip: Clip) -> None:
        super().__init__("viewer", namespace=namespace)
        self.readings = Readings()
        self._clip, self._decoder = clip, Decoder()
        self._unpaired: dict[float, dict[bool, Image]] = {}
        self.create_subscription(Image, "enhanced/image", partial(self._receive, True), _QUEUE)
        self.create_subscription(DiagnosticArray, "enhanced/quality", self._receive_quality, _QUEUE)
        self._waiting = self.create_timer(0.05, self._watch_camera_when_ready)

    def _watch_camera_when_ready(self) -> None:
        """The player starts on this subscription, and discovering the enhancer can take seconds longer."""
        if self.count_publishers("enhanced/image"):
            self._waiting.cancel()
            self.create_subscription(Image, "image_raw", partial(self._receive, False), _QUEUE)

    def _receive(self, enhanced: bool, image: Image) -> None:
        stamp = Time.from_msg(image.header.stamp).nanoseconds / 1e9
        if enhanced:
            self.readings.latencies.append(self.get_clock().now().nanoseconds / 1e9 - stamp)
            self.readings.enhanced.append(stamp)
        else:
            self.readings.size = f"{image.width}x{image.height}"
            self.readings.raw.append(stamp)

        pair = self._unpaired.setdefault(stamp, {})
        pair[enhanced] = image
        if len(pair) == 2:
            self._clip.add(self._decoder.decode(pair[False]).rgb, self._decoder.decode(pair[True]).rgb, stamp)
            self._unpaired = {later: images for later, images in self._unpaired.items() if later > stamp}
        elif len(self._unpaired) > _MOST_UNPAIRED:
            del self._unpaired[min(self._unpaired)]

    def _receive_quality(self, message: DiagnosticArray) -> None:
        self.readings.quality.append({item.key: float(item.value) for item in message.status[0].values})
