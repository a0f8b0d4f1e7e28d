"""The full names of a node's topics. Each is remapped exactly once."""

from collections.abc import Sequence
from typing import NamedTuple

from rclpy.node import Node

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.messages import camera_info_topic

#: image_transport's plugins that can be read. Each publishes under its own name, below the raw topic.
PLUGINS = ("compressed", "ffmpeg", "foxglove")


class ImageTopics(NamedTuple):
    forms: dict[str, str]  # the topic of "raw" and of each plugin
    info: str
    named_form: str  # the plugin, if the image topic itself was remapped to a plugin's topic

    @property
    def raw(self) -> str:
        return self.forms["raw"]

    @classmethod
    def resolve(cls, node: Node, image: str, *, plugins: Sequence[str] = PLUGINS) -> "ImageTopics":
        """The companions follow the image topic's remap, unless they have one of their own."""

        def companion(name: str, beside: str) -> str:
            remapped = node.resolve_topic_name(name)
            return remapped if remapped != node.resolve_topic_name(name, only_expand=True) else beside

        resolved = node.resolve_topic_name(image)
        raw, _, named_form = resolved.rpartition("/")
        if not raw or named_form not in plugins:
            raw, named_form = resolved, ""
        forms = {plugin: companion(f"{image}/{plugin}", f"{raw}/{plugin}") for plugin in plugins}
        written = image.removesuffix(f"/{named_form}")
        return cls(
            {"raw": raw, **forms}, companion(camera_info_topic(written), camera_info_topic(raw)), named_form
        )


class Wiring(NamedTuple):
    """The topics of one eye."""

    prefix: str  # "", "left/" or "right/"
    source: ImageTopics
    target: ImageTopics
    quality: str

    @property
    def read(self) -> set[str]:
        return {*self.source.forms.values()}

    @property
    def written(self) -> set[str]:
        return {self.target.raw, self.target.forms["compressed"], self.quality}


def resolve_wiring(node_name: str, prefixes: Sequence[str]) -> list[Wiring]:
    """Apply the user's remaps. Only a node can, so one of the same name lives for a moment."""
    scout = Node(node_name, enable_rosout=False, start_parameter_services=False)
    try:
        return [
            Wiring(
                prefix,
                ImageTopics.resolve(scout, f"{prefix}image_raw"),
                ImageTopics.resolve(scout, f"{prefix}enhanced/image", plugins=["compressed"]),
                scout.resolve_topic_name(f"{prefix}enhanced/quality"),
            )
            for prefix in prefixes
        ]
    finally:
        scout.destroy_node()


def pinning_arguments(wiring: Sequence[Wiring]) -> list[str]:
    """A node's own arguments, under which these full names stay as they are.

    rclpy remaps every name that it is given, a resolved one too, but a node's own rules come first.
    """
    names = {name for eye in wiring for name in (*eye.read, *eye.written, eye.source.info, eye.target.info)}
    return ["--ros-args", *(word for name in sorted(names) for word in ("-r", f"{name}:={name}"))]


def refuse_loops(wiring: Sequence[Wiring]) -> None:
    if looped := sorted(name for eye in wiring for other in wiring for name in eye.read & other.written):
        raise EnhanceError(f"{looped[0]} is both the input and the output; remap one of them")
