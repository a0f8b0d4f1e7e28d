"""What the node publishes for one camera."""

import copy
from collections.abc import Collection, Mapping
from functools import partial

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSPolicyKind, QoSProfile
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.messages import InfoMatcher
from uw_enhance_ros.ros.enhance.names import Wiring
from uw_enhance_ros.ros.images import ImageWriter, compressed_message

_OVERRIDABLE = (
    QoSPolicyKind.HISTORY,
    QoSPolicyKind.DEPTH,
    QoSPolicyKind.RELIABILITY,
    QoSPolicyKind.DURABILITY,
)


def key_values(values: Mapping[str, object]) -> list[KeyValue]:
    """Values that are not known are left out, so that every number stays plottable."""
    return [
        KeyValue(key=key, value=str(round(value, 4) if isinstance(value, float) else value))
        for key, value in values.items()
        if value is not None
    ]


def _publish_info(publisher: Publisher, stamp: Time, info: CameraInfo) -> None:
    if info.header.stamp != stamp:
        info = copy.deepcopy(info)
        info.header.stamp = stamp
    publisher.publish(info)


class Outputs:
    def __init__(self, node: Node, wiring: Wiring, *, camera_infos: Collection[str]) -> None:
        """`camera_infos` are the CameraInfo topics that the node reads."""
        self.topics = wiring.target
        self._node = node
        self._writer = ImageWriter()
        self._publishers: list[Publisher] = []
        try:
            self._image = self._advertise(Image, self.topics.raw)
            self._compressed = self._advertise(CompressedImage, self.topics.forms["compressed"])
            self._quality = self._advertise(DiagnosticArray, wiring.quality)
            # An output beside the input shares the camera's own camera_info, which must not be echoed.
            self.info: InfoMatcher[Time, CameraInfo] | None = None
            if self.topics.info not in camera_infos:
                self.info = InfoMatcher(partial(_publish_info, self._advertise(CameraInfo, self.topics.info)))
        except Exception:
            self.close()
            raise

    @property
    def wanted(self) -> bool:
        return any(publisher.get_subscription_count() for publisher in self._publishers)

    @property
    def quality_wanted(self) -> bool:
        return bool(self._quality.get_subscription_count())

    def publish_raw(self, header: Header, rgb: Frame, encoding: str) -> None:
        if self._image.get_subscription_count():
            self._image.publish(self._writer.fill(header, rgb, encoding))
        if self.info:
            self.info.accompany(header.stamp.sec * 10**9 + header.stamp.nanosec, header.stamp)

    def publish_compressed(self, header: Header, rgb: Frame, encoding: str, quality: int) -> None:
        if self._compressed.get_subscription_count():
            self._compressed.publish(compressed_message(header, rgb, encoding, quality=quality))

    def publish_quality(self, header: Header, scores: dict[str, float]) -> None:
        status = DiagnosticStatus(
            name=self.topics.raw, hardware_id=header.frame_id, values=key_values(scores)
        )
        self._quality.publish(DiagnosticArray(header=header, status=[status]))

    def close(self) -> None:
        while self._publishers:
            self._node.destroy_publisher(self._publishers.pop())

    def _advertise(self, kind: type, topic: str) -> Publisher:
        # Reliable serves both kinds of subscriber, and keep-last never waits for a slow one.
        publisher = self._node.create_publisher(
            kind, topic, QoSProfile(depth=5), qos_overriding_options=QoSOverridingOptions(_OVERRIDABLE)
        )
        self._publishers.append(publisher)
        return publisher
