"""Reading the frames of a bag's camera."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.cameras import choose_cameras
from uw_enhance_ros.media.bags.serialization import read_camera
from uw_enhance_ros.media.bags.storage import Message
from uw_enhance_ros.media.bags.tracks import Track, sample_topics
from uw_enhance_ros.media.camera import Camera, Findings, Shot, Wanted
from uw_enhance_ros.messages import BitDepth, Decoder, Picture, VideoDecoder, header_of, is_video, stamp_ns
from uw_enhance_ros.messages.decode import Decodable

NAMED_FRAMES = 3  # unreadable ones; the rest are only counted


class Recorded(NamedTuple):
    """A frame in a bag, not yet decoded to RGB."""

    message: Message  # its own, or in a video the one that completed it
    content: Decodable
    place: int  # among the camera's frames, counting unreadable ones
    moment_ns: int  # when it was taken: its header stamp, or failing that its recording time

    def shot(self, picture: Picture) -> Shot:
        return Shot(
            picture.rgb,
            self.moment_ns / 1e9,
            f"{self.place:06d}",
            self.place,
            stamp_ns=stamp_ns(self.content),
            received_ns=self.message.time,
            frame_id=header_of(self.content).frame_id,
            encoding=picture.encoding,
        )


class FrameReader:
    """Decodes one topic's messages, and keeps account of those that fail."""

    def __init__(self, track: Track, decoder: Decoder, findings: Findings, *, by_stamps: bool) -> None:
        self._name, self._decoder, self._findings = track.name, decoder, findings
        self._by_stamps = by_stamps
        if not by_stamps:
            findings.note(
                f"{track.name}: its header stamps do not keep time, so its recording times are used"
            )
        self._video = VideoDecoder()
        self._last: Message | None = None
        self._place = 0
        self._failures = 0

    def read(self, message: Message) -> list[Recorded]:
        """The frames that this message completes: one, except in a video or if it is unreadable."""
        self._last = message
        try:
            content = read_camera(message)
            return self._number(message, self._video.feed(content) if is_video(content) else [content])
        except EnhanceError as error:
            self._fail(message, error)
            self.skip()
            return []

    def skip(self) -> None:
        """Count a frame without reading it."""
        self._place += 1

    def flush(self) -> list[Recorded]:
        """The frames that a video still holds back at its end."""
        if self._last:
            try:
                return self._number(self._last, self._video.flush())
            except EnhanceError as error:
                self._fail(self._last, error)
        return []

    def picture(self, frame: Recorded) -> Picture | None:
        try:
            return self._decoder.decode(frame.content)
        except EnhanceError as error:
            self._fail(frame.message, error)
            return None

    def report(self) -> None:
        video, name = self._video, self._name
        if self._failures > NAMED_FRAMES:
            self._findings.problem(f"{name}: {self._failures} unreadable frames in all")
        if video.skipped and video.waiting:
            self._findings.problem(f"{name}: none of its {video.skipped} packets starts a decodable video")
        elif video.skipped:
            self._findings.note(
                f"{name}: {video.skipped} packet(s) before its first key frame cannot be decoded"
            )
        if video.lost:
            self._findings.problem(f"{name}: {video.lost} packet(s) gave no frame, after damage or a gap")
        if video.misframed:
            self._findings.problem(
                f"{name}: {video.misframed} packet(s) hold part of a frame or several, so frames are "
                "incomplete or missing; have the driver send each frame as one message"
            )
        if video.patched:
            self._findings.problem(f"{name}: {video.patched} frame(s) are damaged in part")

    def _number(self, message: Message, contents: Sequence[Decodable]) -> list[Recorded]:
        frames = []
        for content in contents:
            moment = stamp_ns(content) if self._by_stamps else message.time
            frames.append(Recorded(message, content, self._place + self._video.lost, moment))
            self._place += 1
        return frames

    def _fail(self, message: Message, error: EnhanceError) -> None:
        self._failures += 1
        if self._failures <= NAMED_FRAMES:
            self._findings.problem(f"{self._name}, the frame recorded at {message.time / 1e9:.3f} s: {error}")


def measure_bit_depth(bag: Bag, tracks: Sequence[Track], bits: int) -> BitDepth:
    """One depth for all the frames of these cameras. Unless `bits` gives it, that takes a pass over them."""
    depth = BitDepth(bits)
    deep = [track for track in tracks if track.sixteen_bits]
    if deep and depth.automatic:
        for message in bag.messages(lambda topic: any(track.holds(topic) for track in deep)):
            with suppress(EnhanceError):  # it is named when the frames are read
                Decoder(depth).observe(read_camera(message))
            if depth.settled:
                break
        for track in deep:
            bag.findings.note(f"{track.name} is read as {depth.bits}-bit; --bit-depth overrides that")
    return depth


def open_bag_cameras(
    bag: Bag, topics: Sequence[str], *, bit_depth: int = 0, deep: bool = False
) -> list[Camera]:
    """One for each of `topics`, or else for each camera. With `deep`, frames of over 8 bits are uint16."""
    cameras = choose_cameras(bag, sample_topics(bag), topics)
    return [_open(bag, camera.images, bit_depth, deep) for camera in cameras]


def _open(bag: Bag, track: Track, bit_depth: int, deep: bool) -> Camera:
    @cache
    def decoder() -> Decoder:
        return Decoder(measure_bit_depth(bag, [track], bit_depth), deep=deep)

    def recorded(reader: FrameReader, wanted: Wanted) -> Iterator[Recorded]:
        for index, message in enumerate(bag.messages(track.holds)):
            if track.video:  # every packet is needed for those after it
                yield from (frame for frame in reader.read(message) if wanted(frame.place))
            elif wanted(index):
                yield from reader.read(message)
            else:
                reader.skip()
        yield from (frame for frame in reader.flush() if wanted(frame.place))

    def read(wanted: Wanted) -> Iterator[Shot]:
        reader = FrameReader(track, decoder(), bag.findings, by_stamps=track.stamps_keep_time)
        for frame in recorded(reader, wanted):
            if picture := reader.picture(frame):
                yield frame.shot(picture)
        reader.report()

    return Camera(track.name, track.frames, track.rate, read, bag.findings)
