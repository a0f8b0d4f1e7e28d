"""The full names of one camera's topics, after remapping."""

from typing import NamedTuple

from rclpy.node import Node

from uw_enhance_ros.messages import base_topic, camera_info_topic, compressed_topic


class ImageTopics(NamedTuple):
    raw: str
    compressed: str
    info: str
    named_compressed: bool  # the image topic itself was remapped to a compressed one

    @classmethod
    def resolve(cls, node: Node, image: str) -> "ImageTopics":
        """The companions follow the image topic's remap, unless they have one of their own."""
        resolved = node.resolve_topic_name(image)

        def companion(name: str, beside: str) -> str:
            remapped = node.resolve_topic_name(name)
            return remapped if remapped != node.resolve_topic_name(name, only_expand=True) else beside

        return cls(
            base_topic(resolved),
            companion(compressed_topic(image), compressed_topic(resolved)),
            companion(camera_info_topic(image), camera_info_topic(resolved)),
            resolved != base_topic(resolved),
        )
