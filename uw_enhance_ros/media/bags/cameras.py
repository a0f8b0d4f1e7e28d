"""Finding the cameras among a bag's topics, and reading their frames."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.serialization import (
    CAMERA_INFO,
    COMPRESSED,
    IMAGE,
    deserialize,
    stamp_seconds,
    type_of,
)
from uw_enhance_ros.media.bags.storage import Message, Topic
from uw_enhance_ros.media.camera import Camera, Findings, Shot, Wanted
from uw_enhance_ros.messages import Decoder, Picture, base_topic, camera_info_topic, is_depth, stamp_ns

# The names that drivers and image_proc give to one camera's picture, least processed first.
VARIANTS = (
    "image_raw",
    "image",
    "image_color",
    "image_rect_color",
    "image_rect_raw",
    "image_rect",
    "image_mono",
)
SAMPLED_MESSAGES = 10
NEARLY_ALL = 0.9
NAMED_FRAMES = 3


@dataclass
class Track:
    """An image or camera info topic over all the files of a bag, known by its first messages."""

    topic: Topic
    count: int = 0
    times: list[int] = field(default_factory=list)
    depth: bool = False
    encoding: str = ""  # empty while no frame could be decoded
    info: Any = None  # the first CameraInfo

    def holds(self, topic: Topic) -> bool:
        return (topic.name, topic.type) == (self.topic.name, self.topic.type)

    def sample(self, message: Message) -> None:
        self.times.append(message.time)
        if self.depth or self.encoding or self.info:
            return
        with suppress(EnhanceError):
            content = deserialize(message)
            if type_of(self.topic) == CAMERA_INFO:
                self.info = content
                return
            # Some drivers publish millimetres as mono16.
            stated = getattr(content, "encoding", None) or getattr(content, "format", "")
            self.depth = is_depth(content) or ("depth" in self.topic.name and stated.startswith("mono16"))
            self.encoding = Decoder().decode(content).encoding

    @property
    def rate(self) -> float | None:
        span = self.times[-1] - self.times[0] if self.times else 0
        return (len(self.times) - 1) * 1e9 / span if span > 0 else None


class CameraTopics(NamedTuple):
    images: Track
    info: Track | None


class Contents(NamedTuple):
    cameras: list[CameraTopics]
    names: set[str]  # of every topic


def find_cameras(bag: Bag, chosen: Sequence[str] = ()) -> Contents:
    tracks, names = _sample_topics(bag)
    images = {name: track for name, track in sorted(tracks.items()) if type_of(track.topic) != CAMERA_INFO}
    pictures = {name: track for name, track in images.items() if not track.depth}
    if chosen:
        by_path = {name.strip("/"): track for name, track in images.items()}
        taken = []
        for name in dict.fromkeys(name.strip("/") for name in chosen):
            if name not in by_path or by_path[name].depth:
                reason = "holds depth, not pictures" if name in by_path else "is not a topic with pictures"
                raise EnhanceError(f"/{name} {reason}; {bag.path} has {', '.join(pictures) or 'none'}")
            taken.append(by_path[name])
    elif pictures:
        taken = _one_for_each_camera(list(pictures.values()), bag.findings)
        for name in sorted(images.keys() - pictures.keys()):
            bag.findings.note(f"{name} is depth, and is left alone")
    else:
        hints = [f"{name} is depth" for name in images] + bag.findings.problems
        raise EnhanceError(
            "; ".join([f"{bag.path} has no Image or CompressedImage topic with pictures", *hints])
        )

    infos = {name: track for name, track in tracks.items() if track.info}
    return Contents(
        [CameraTopics(track, infos.get(camera_info_topic(track.topic.name))) for track in taken], names
    )


def _sample_topics(bag: Bag) -> tuple[dict[str, Track], set[str]]:
    tracks: dict[str, Track] = {}
    names = set()
    for _, storage in bag.storages():
        names |= {topic.name for topic in storage.topics}
        due: dict[Topic, int] = {}
        for topic in storage.topics:
            if topic.count and type_of(topic) in (IMAGE, COMPRESSED, CAMERA_INFO):
                track = tracks.setdefault(topic.name, Track(topic))
                if track.holds(topic):
                    if track.count < SAMPLED_MESSAGES:
                        due[topic] = min(topic.count, SAMPLED_MESSAGES - track.count)
                    track.count += topic.count
        for message in storage.messages(list(due)) if due else ():
            if due[message.topic]:
                due[message.topic] -= 1
                tracks[message.topic.name].sample(message)
                if not any(due.values()):
                    break
    return tracks, names


def _one_for_each_camera(pictures: list[Track], findings: Findings) -> list[Track]:
    def place(track: Track) -> tuple[str, int]:
        base = base_topic(track.topic.name)
        namespace, _, leaf = base.rpartition("/")
        return (namespace + "/", VARIANTS.index(leaf)) if leaf in VARIANTS else (base, 0)

    cameras = defaultdict(list)
    fresh = [track for track in pictures if not place(track)[0].endswith("/enhanced/")]
    for track in fresh or pictures:
        cameras[place(track)[0]].append(track)
    taken = []
    for variants in cameras.values():
        most = max(track.count for track in variants)
        variants.sort(
            key=lambda track: (
                not track.encoding,
                track.encoding == "mono8",
                track.count < NEARLY_ALL * most,  # a throttled preview
                type_of(track.topic) == COMPRESSED,
                place(track)[1],
            )
        )
        taken.append(variants[0])
        if len(variants) > 1:
            best, *others = (track.topic.name for track in variants)
            findings.note(f"took {best}, not {', '.join(others)} of the same camera; --topic chooses")
    return taken


class FrameReader:
    """Decodes one topic's messages, and keeps account of those that fail."""

    def __init__(self, findings: Findings, bit_depth: int) -> None:
        self.findings = findings
        self.decoder = Decoder(bit_depth)
        self.failures = 0
        self.topic = ""

    def read(self, message: Message) -> tuple[Any, Picture] | None:
        try:
            content = deserialize(message)
            return content, self.decoder.decode(content)
        except EnhanceError as error:
            self.failures += 1
            self.topic = message.topic.name
            if self.failures <= NAMED_FRAMES:
                self.findings.problem(
                    f"{self.topic}, the frame recorded at {message.time / 1e9:.3f} s: {error}"
                )
            return None

    def finish(self) -> None:
        if self.failures > NAMED_FRAMES:
            self.findings.problem(f"{self.topic}: {self.failures} unreadable frames in all")


def open_topic(bag: Bag, camera: CameraTopics, bit_depth: int) -> Camera:
    track, name = camera.images, camera.images.topic.name

    def read(wanted: Wanted) -> Iterator[Shot]:
        reader = FrameReader(bag.findings, bit_depth)
        for index, message in enumerate(bag.messages(track.holds)):
            if wanted(index) and (found := reader.read(message)):
                content, picture = found
                exact = stamp_ns(content), message.time, content.header.frame_id, picture.encoding
                yield Shot(picture.rgb, stamp_seconds(content), f"{index:06d}", index, *exact)
        reader.finish()

    return Camera(name, track.count, track.rate, read, bag.findings)
