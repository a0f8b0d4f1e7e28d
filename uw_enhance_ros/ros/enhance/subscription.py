"""A subscription whose type and QoS follow the publishers that are there."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.subscription import Subscription
from rclpy.topic_endpoint_info import TopicEndpointInfo

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.ros.images import CAMERA_TYPES, message_class
from uw_enhance_ros.ros.internals import given_parameters

try:
    from rclpy.event_handler import SubscriptionEventCallbacks, UnsupportedEventTypeError
except ImportError:  # Humble
    from rclpy.qos_event import (
        SubscriptionEventCallbacks,
        UnsupportedEventTypeError,
    )


Message = TypeVar("Message")

# A process has one type for a topic, and the executor holds a closed subscription until its next turn.
_RELEASE_SECONDS = 0.15
_RAW_DEPTH = 5
_PACKET_DEPTH = 60  # small messages; and one missed packet of a video spoils it until the next key frame


class FollowingSubscription(Generic[Message]):
    """Best effort loses most large frames, and reliable hears nothing from a best-effort camera.

    So this is reliable unless a publisher is not. Call follow() a few times a second.
    It takes whichever of `types` is published, and the first until then.
    With `latched`, it also asks for the last message of publishers that keep one.
    """

    def __init__(
        self,
        node: Node,
        types: Sequence[str],
        topic: str,
        callback: Callable[[Message], None],
        group: CallbackGroup,
        *,
        lost: Callable[[int], None] | None = None,
        latched: bool = False,
    ) -> None:
        self.type_name, self.topic = types[0], topic
        self.publishers: list[TopicEndpointInfo] = []
        self.reliability = ""
        self._node, self._callback, self._group = node, callback, group
        self._lost, self._latched = lost, latched
        self._types, self._durable, self._released_at = types, False, 0.0
        self._subscription: Subscription | None = None
        self._override = self._reliability_override()

    @property
    def best_effort_camera(self) -> bool:
        return any(info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for info in self.publishers)

    def follow(self, reliability: str = "auto") -> None:
        self.publishers = self._node.get_publishers_info_by_topic(self.topic)
        published = [info.topic_type for info in self.publishers if info.topic_type in self._types]
        if published and self.type_name not in published:
            self.type_name, self._released_at = published[0], time.monotonic() + _RELEASE_SECONDS
            self.close()
        if time.monotonic() < self._released_at:
            return
        if self._override != "auto":
            reliability = self._override
        if reliability == "auto":
            reliability = "best_effort" if self.best_effort_camera else "reliable"
        durabilities = {info.qos_profile.durability for info in self.publishers}
        durable = self._latched and durabilities == {DurabilityPolicy.TRANSIENT_LOCAL}
        if self._subscription is not None and (reliability, durable) == (self.reliability, self._durable):
            return
        self.close()
        self.reliability, self._durable = reliability, durable
        try:
            self._subscribe()
        except UnsupportedEventTypeError:  # this middleware does not count lost messages
            self._lost = None
            self._subscribe()

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _subscribe(self) -> None:
        kind = message_class(self.type_name)
        if kind is None:
            return
        policies = [QoSPolicyKind.HISTORY]
        # Once declared, the depth for one type would also hold for the next.
        if f"qos_overrides.{self.topic}.subscription.depth" in given_parameters(self._node):
            policies.append(QoSPolicyKind.DEPTH)
        if not self._latched:
            policies.append(QoSPolicyKind.DURABILITY)
        self._subscription = self._node.create_subscription(
            kind,
            self.topic,
            self._callback,
            QoSProfile(
                depth=_RAW_DEPTH if self.type_name == CAMERA_TYPES["raw"] else _PACKET_DEPTH,
                reliability=ReliabilityPolicy[self.reliability.upper()],
                durability=DurabilityPolicy.TRANSIENT_LOCAL if self._durable else DurabilityPolicy.VOLATILE,
            ),
            callback_group=self._group,
            event_callbacks=SubscriptionEventCallbacks(
                message_lost=self._count_lost if self._lost else None,
                use_default_callbacks=False,  # they would warn of a mismatch that follow() is about to mend
            ),
            qos_overriding_options=QoSOverridingOptions(policies),
        )

    def _count_lost(self, event: Any) -> None:  # a class of rclpy's C extension
        if self._lost:
            self._lost(event.total_count_change)

    def _reliability_override(self) -> str:
        # rclpy would declare this standard parameter with our first guess, and then hold us to it.
        name = f"qos_overrides.{self.topic}.subscription.reliability"
        if not self._node.has_parameter(name):
            descriptor = ParameterDescriptor(description=f"reliability for {self.topic}", read_only=True)
            self._node.declare_parameter(name, "auto", descriptor)
        value = str(self._node.get_parameter(name).value).lower()
        if value not in ("auto", "best_available", "reliable", "best_effort", "system_default"):
            raise EnhanceError(f"{name} must be 'reliable' or 'best_effort', not {value!r}")
        return "auto" if value == "best_available" else value
