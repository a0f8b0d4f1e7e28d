"""The new topics that each of a bag's cameras gets, and their messages."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from uw_enhance_ros.convert.job import Job
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags import serialization
from uw_enhance_ros.media.bags.cameras import CameraTopics, image_topic
from uw_enhance_ros.media.bags.reading import Recorded
from uw_enhance_ros.media.bags.storage import Message
from uw_enhance_ros.media.bags.tracks import Contents, Track
from uw_enhance_ros.messages import (
    DecodedFrame,
    InfoMatcher,
    Picture,
    camera_info_topic,
    compressed_fields,
    compressed_topic,
    enhanced_topic,
    header_of,
    image_fields,
    stamp_ns,
)
from uw_enhance_ros.messages.types import Stamped, format_of


class InfoLane:
    """Gives each enhanced frame a camera info with its header."""

    def __init__(self, source: Track, name: str) -> None:
        assert source.info
        self.source, self.topic = source, replace(source.topic, name=name)
        self._due: list[Message] = []
        self.matcher: InfoMatcher[Recorded, Stamped] = InfoMatcher(self._derive)
        self.matcher.receive(source.info)  # a latched info may be recorded after the first frames

    def receive(self, message: Message) -> None:
        with suppress(EnhanceError):  # it is copied like any message, and the one before stands in
            self.matcher.receive(serialization.read_info(message))

    def take(self) -> list[Message]:
        """The new messages that are ready."""
        due, self._due = self._due, []
        return due

    def _derive(self, frame: Recorded, info: Stamped) -> None:
        self._due.append(serialization.derive_info(frame.message, self.topic, header_of(frame.content), info))


class Lane:
    """One camera's topic, and those that are made from it."""

    def __init__(self, camera: CameraTopics, base: str) -> None:
        self.source = camera.images
        self._raw = serialization.type_of(self.source.topic) == serialization.IMAGE
        like = self.source.topic if self._raw else serialization.as_compressed_image(self.source.topic)
        self.topic = replace(like, name=base if self._raw else compressed_topic(base))
        self.info = InfoLane(camera.info, camera_info_topic(base)) if camera.info else None

    def encode(self, frame: Recorded, picture: Picture) -> list[Message]:
        png = not isinstance(frame.content, DecodedFrame) and "png" in format_of(frame.content).lower()
        fields: Mapping[str, object] = (
            image_fields(*picture)
            if self._raw
            else compressed_fields(*picture, codec="png" if png else "jpeg")
        )
        image = serialization.derive_image(frame.message, self.topic, header_of(frame.content), fields)
        if not self.info:
            return [image]
        self.info.matcher.accompany(stamp_ns(frame.content), frame)
        return [image, *self.info.take()]


def plan_lanes(cameras: list[CameraTopics], contents: Contents, job: Job) -> dict[Track, Lane]:
    """Raises EnhanceError if a new topic's name is taken."""
    bases = _name_outputs(cameras, contents, job.name)
    lanes = {}
    sources: dict[str, str] = {}  # by the new topic
    for camera in cameras:
        track, base = camera.images, bases[camera.images]
        has_info = base in sources or compressed_topic(base) in sources  # from another of its forms
        lane = lanes[track] = Lane(camera._replace(info=None) if has_info else camera, base)
        if sources.setdefault(lane.topic.name, track.name) != track.name:
            raise EnhanceError(f"{sources[lane.topic.name]} and {track.name} are one camera; choose one")
        job.findings.note(f"{track.name} -> {lane.topic.name}" + (", in 8 bits" if track.deep else ""))
    return lanes


def _name_outputs(cameras: list[CameraTopics], contents: Contents, name: str) -> dict[Track, str]:
    sources = {camera.images: image_topic(camera.images.name) for camera in cameras}
    claims = Counter(enhanced_topic(source) for source in set(sources.values()))
    bases = {}
    for track, source in sources.items():
        # Cameras that share a namespace, such as /left and /right, each become a namespace.
        usual = enhanced_topic(source if claims[enhanced_topic(source)] == 1 else f"{source}/image")
        base = bases[track] = f"{usual.removesuffix('enhanced/image')}{name}/image"
        for taken in {base, compressed_topic(base), camera_info_topic(base)} & contents.names:
            raise EnhanceError(
                f"the bag already has {taken}; choose another place with, say, --name {name}_2"
            )
    return bases
