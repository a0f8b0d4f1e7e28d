"""The way of each of a bag's cameras to its new topics."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Protocol, cast

from uw_enhance_ros.convert.job import Enhances, EnhancesInTurn, Job
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags import serialization
from uw_enhance_ros.media.bags.cameras import CameraTopics
from uw_enhance_ros.media.bags.reading import FrameReader, Recorded
from uw_enhance_ros.media.bags.storage import Message
from uw_enhance_ros.media.bags.tracks import Track
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.messages import (
    DecodedFrame,
    InfoMatcher,
    Picture,
    camera_info_topic,
    compressed_fields,
    compressed_topic,
    header_of,
    image_fields,
    stamp_ns,
)
from uw_enhance_ros.messages.pairing import Pairer
from uw_enhance_ros.messages.types import Stamped, format_of

SLOWEST_RATE = 1.0  # frames a second, for pairing eyes whose rate is unknown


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

    def __init__(self, camera: CameraTopics, base: str, reader: FrameReader) -> None:
        self.source, self.reader = camera.images, reader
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


class View(NamedTuple):
    """One camera's frame on its way through the enhancer."""

    lane: Lane
    frame: Recorded
    picture: Picture


class _Stream(EnhancesInTurn, Protocol):
    eyes_agree: bool


class Rig:
    """The cameras that share a correction: one, or the two eyes of a stereo pair."""

    def __init__(self, lanes: Sequence[Lane], job: Job, enhancer: Enhances) -> None:
        self.lanes = lanes
        self._stream = cast(_Stream, enhancer.stream(smoothing=job.smoothing))
        self._ready: list[dict[int, Recorded]] = []  # by eye
        self._pairer: Pairer[Recorded] = Pairer(lambda eye, frame: self._ready.append({eye: frame}))
        self._disagreed = 0  # pairs whose eyes differed too much for one correction
        self._half_period_ns = 0.5e9 / max(lane.source.rate or SLOWEST_RATE for lane in lanes)

    def read(self, eye: int, message: Message) -> list[list[View]]:
        """The frames that can now be enhanced, grouped by the moment that they show."""
        self._add(eye, self.lanes[eye].reader.read(message))
        return self._take()

    def flush(self) -> list[list[View]]:
        for eye, lane in enumerate(self.lanes):
            self._add(eye, lane.reader.flush())
        self._pairer.drain()
        return self._take()

    def report(self, findings: Findings) -> None:
        for lane in self.lanes:
            lane.reader.report()
        if self.lanes[1:]:
            left, right = (lane.source.name for lane in self.lanes)
            findings.note(f"{left} and {right} are a stereo pair, with one correction")
            if alone := self._pairer.unpaired:
                findings.note(f"{left} and {right}: {alone} frame(s) had no partner")
            if self._disagreed:
                findings.note(
                    f"{left} and {right}: {self._disagreed} pair(s) differed too much for one correction"
                )

    def enhance(self, views: list[View]) -> list[View]:
        first, last = views[0].picture.rgb, views[-1].picture.rgb
        seconds = views[0].frame.moment_ns / 1e9  # rounded as in the node, so that both smooth alike
        # An eye without its partner stands for both, so that the smoothing carries on.
        results = (
            self._stream.pair(first, last, seconds) if self.lanes[1:] else [self._stream(first, seconds)]
        )
        self._disagreed += len(views) == 2 and not self._stream.eyes_agree
        return [
            view._replace(picture=view.picture._replace(rgb=rgb))
            for view, rgb in zip(views, results, strict=False)
        ]

    def _add(self, eye: int, frames: list[Recorded]) -> None:
        for frame in frames:
            if len(self.lanes) == 1:
                self._ready.append({eye: frame})
            elif pair := self._pairer.add(eye, frame.moment_ns, frame, self._half_period_ns):
                self._ready.append(dict(enumerate(pair)))

    def _take(self) -> list[list[View]]:
        groups = [
            [
                View(self.lanes[eye], frame, picture)
                for eye, frame in frames.items()
                if (picture := self.lanes[eye].reader.picture(frame))
            ]
            for frames in self._ready
        ]
        self._ready.clear()
        return [views for views in groups if views]
