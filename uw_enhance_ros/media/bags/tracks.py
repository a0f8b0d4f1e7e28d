"""What the first messages of each image and camera info topic tell about it."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.serialization import CAMERA_INFO, CAMERA_TYPES, read_camera, read_info, type_of
from uw_enhance_ros.media.bags.storage import Message, Topic
from uw_enhance_ros.messages import (
    Decoder,
    VideoDecoder,
    header_of,
    is_depth,
    is_video,
    named_as_depth,
    stamp_ns,
)
from uw_enhance_ros.messages.decode import Decodable
from uw_enhance_ros.messages.types import Stamped, format_of

SAMPLED_FRAMES = 10
MOST_SAMPLED = 1000  # messages in which a first frame is looked for: half a minute between key frames
# Header stamps against recording times. A wrong unit makes them 100 times too slow or more, or 1000 times
# too fast. In a slow simulation, or a bag that a script wrote, they are off by less, and they are right.
SLOWEST_CLOCK, FASTEST_CLOCK = 1 / 50, 500
SHORTEST_PERIOD_NS = 2_000_000  # recording times closer than this are a script's, not a camera's


class Track:
    """An image or camera info topic over all the files of a bag."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self.count = 0
        self.times: list[int] = []  # of recording
        self.stamps: list[int] = []  # of the headers of those frames that could be decoded
        self.frame_id = ""
        self.depth = False
        self.sixteen_bits = False
        self.deep = False  # over 8 bits, as a 10-bit video is too
        self.encoding = ""  # the one to answer in; empty while no frame could be decoded
        self.info: Stamped | None = None  # the first CameraInfo
        self.video: VideoDecoder | None = None

    @property
    def name(self) -> str:
        return self.topic.name

    def holds(self, topic: Topic) -> bool:
        return (topic.name, topic.type) == (self.topic.name, self.topic.type)

    @property
    def known(self) -> bool:
        enough = len(self.stamps) >= SAMPLED_FRAMES or len(self.times) >= MOST_SAMPLED
        return enough or self.depth or self.info is not None

    def sample(self, message: Message) -> None:
        self.times.append(message.time)
        with suppress(EnhanceError):
            if type_of(self.topic) == CAMERA_INFO:
                self.info = read_info(message)
                return
            content = read_camera(message)
            # Some drivers publish millimetres as mono16.
            millimetres = format_of(content).lower().startswith("mono16") and named_as_depth(self.name)
            self.depth = is_depth(content) or millimetres
            if is_video(content):
                self.video = self.video or VideoDecoder()
                self._sample_frames(self.video.feed(content))
            else:
                self._sample_frames([content])

    def finish(self) -> None:
        with suppress(EnhanceError):
            self._sample_frames(self.video.flush() if self.video else ())

    def _sample_frames(self, frames: Iterable[Decodable]) -> None:
        for frame in frames:
            if not self.encoding:
                decoder = Decoder(deep=True)
                rgb, self.encoding = decoder.decode(frame)
                self.deep, self.sixteen_bits = rgb.itemsize > 1, decoder.bit_depth.seen
                self.depth |= self.sixteen_bits and self.encoding == "mono8" and named_as_depth(self.name)
                self.frame_id = header_of(frame).frame_id
            self.stamps.append(stamp_ns(frame))

    @property
    def frames(self) -> int:
        """The messages, less those before a video's first key frame."""
        return self.count - (self.video.skipped if self.video else 0)

    @property
    def rate(self) -> float | None:
        span = self.times[-1] - self.times[0] if self.times else 0
        return (len(self.times) - 1) * 1e9 / span if span > 0 else None

    @property
    def recorded_live(self) -> bool:
        """Whether the recording times can be a camera's own."""
        return len(self.times) > 1 and _usual_step(self.times) >= SHORTEST_PERIOD_NS

    @property
    def stamps_keep_time(self) -> bool:
        """False where the header stamps stand still or are in a wrong unit, in a live recording."""
        if len(self.stamps) < 2 or not self.recorded_live:
            return True
        return SLOWEST_CLOCK < _usual_step(self.stamps) / _usual_step(self.times) < FASTEST_CLOCK


def _usual_step(nanoseconds: list[int]) -> float:
    return median(later - earlier for earlier, later in pairwise(sorted(nanoseconds)))


class Contents(NamedTuple):
    tracks: dict[str, Track]
    others: list[Topic]  # every topic that is in no track, once
    last_file: Path  # of those that are readable

    @property
    def names(self) -> set[str]:
        return {*self.tracks, *(topic.name for topic in self.others)}


def sample_topics(bag: Bag) -> Contents:
    tracks: dict[str, Track] = {}
    others: dict[tuple[str, str], Topic] = {}
    for path, storage in bag.storages():
        last_file = path
        unread: Counter[Topic] = Counter()
        for topic in storage.topics:
            if topic.count and type_of(topic) in (*CAMERA_TYPES, CAMERA_INFO):
                tracks.setdefault(topic.name, Track(topic))
            if topic.name in tracks and tracks[topic.name].holds(topic):
                tracks[topic.name].count += topic.count
                unread[topic] = 0 if tracks[topic.name].known else topic.count
            elif topic.count or (topic.name, topic.type) not in others:
                others[topic.name, topic.type] = topic
        for message in storage.messages(list(+unread)) if +unread else ():
            track = tracks[message.topic.name]
            if not track.known:
                track.sample(message)
            unread[message.topic] = 0 if track.known else unread[message.topic] - 1
            if not +unread:
                break
    for track in tracks.values():
        track.finish()
        others.pop((track.name, track.topic.type), None)  # it had no message in an earlier file
    return Contents(tracks, list(others.values()), last_file)
