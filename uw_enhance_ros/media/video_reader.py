"""Reading a video file: its picture tracks, and the packets of all its streams."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import check_size
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.media.kinds import HEIF_ADVICE
from uw_enhance_ros.media.video import ANY_TEXT, DEFAULT_RATE, as_fraction
from uw_enhance_ros.media.video_clock import Clock
from uw_enhance_ros.media.video_track import Track, check_frame, has_flag, is_bare
from uw_enhance_ros.messages import named_as_depth

MISSING_END = 0.25  # seconds by which a whole video may fall short of its stated length
FASTEST_RATE = 999  # above it, a header states the tick of its clock and not a rate
WITHOUT_RATE = ("mjpeg", "png")  # for which FFmpeg makes one up
HEIF_BRANDS = ("heic", "heix", "mif1", "avif")  # FFmpeg opens these photos, but gives their tiles one by one


def open_container(path: Path) -> InputContainer:
    try:
        # Only local files: a playlist or an SDP file must not send FFmpeg to the network.
        options = {"protocol_whitelist": "file", "export_xmp": "1"}
        return av.open(str(path.absolute()), options=options, **ANY_TEXT)
    except av.FFmpegError as error:
        raise EnhanceError(f"{path} is not a readable picture, video or bag: {error.strerror}") from error


def is_playlist(path: Path) -> bool:
    with open_container(path) as container:
        return container.format.name in ("concat", "dash", "hls", "imf")


def is_cover(stream: av.stream.Stream) -> bool:
    """Whether a video stream is only a thumbnail of the clip."""
    return bool(stream.disposition & av.stream.Disposition.attached_pic)


def is_depth(stream: av.VideoStream, name: str) -> bool:
    """Whether it is 16-bit grey, which its title or this name calls depth."""
    layout = (stream.codec_context and stream.codec_context.pix_fmt) or ""
    return layout.startswith("gray16") and named_as_depth(f"{name} {stream.metadata.get('title')}")


def holds_only_depth(path: Path, name: str) -> bool:
    with suppress(EnhanceError), open_container(path) as container:  # it is named when it is read
        return {is_depth(stream, name) for stream in container.streams.video} == {True}
    return False


class VideoReader:
    """An open video file. `tracks` are those that decode, the main one first.

    `rate` replaces the frames a second of a bare stream. Raises EnhanceError if no track can be used.
    """

    def __init__(self, path: Path, findings: Findings, *, rate: float | None = None) -> None:
        self.path, self.findings = path, findings
        self.container = open_container(path)
        if self.container.metadata.get("major_brand") in HEIF_BRANDS:
            raise EnhanceError(f"{path}: {HEIF_ADVICE}")
        best = self.container.streams.best("video")
        streams = [each for each in self.container.streams.video if each.codec_context and not is_cover(each)]
        #: Tracks of distances beside a camera's, as a Kinect records them.
        self.depth = [each for each in streams if streams[1:] and is_depth(each, "")]
        for stream in self.depth:
            streams.remove(stream)
            findings.note(f"{path}: stream {stream.index} is depth, and is left alone")
        try:
            found = [self._track(each, rate) for each in sorted(streams, key=lambda each: each is not best)]
        except EnhanceError as error:
            raise EnhanceError(f"{path}: {error}") from error
        self.tracks = [track for track in found if track]
        if not self.tracks:
            raise EnhanceError(f"{path} holds no readable video")
        #: The time of the file's clock that counts as 0.
        self.origin = Fraction(max(self.container.start_time or 0, 0), av.time_base)

    def close(self) -> None:
        self.container.close()

    def _track(self, stream: av.VideoStream, rate: float | None) -> Track | None:
        stated_size = stream.codec_context.width, stream.codec_context.height
        if all(stated_size):  # unknown if the first key frame comes late
            check_size(*stated_size)
        for from_key_frame in (True, False):  # some cameras mark none
            with open_container(self.path) as container:
                twin = container.streams[stream.index]
                assert isinstance(twin, av.VideoStream)
                first, lead = _first_frame(container, twin, from_key_frame)
                coded_rate = twin.codec_context.framerate
            if first is not None:
                break
        else:
            return None
        check_frame(first)
        if rate and not is_bare(stream):
            raise EnhanceError("its frames have their own times, so --rate does not apply")
        if lead:
            self.findings.note(
                f"{self.path} starts {lead} frame(s) before a key frame; nothing can decode those"
            )
        return Track(stream, first, lead, as_fraction(rate or self._rate(stream, coded_rate)))

    def _rate(self, stream: av.VideoStream, coded: Fraction | None) -> float:
        stated = [None if stream.codec_context.name in WITHOUT_RATE else coded]
        if not is_bare(stream):
            stated = [stream.average_rate, stream.guessed_rate, *stated]
        rate = next((float(each) for each in stated if each and each <= FASTEST_RATE), None)
        if rate is None and is_bare(stream):
            self.findings.note(f"{self.path} states no rate, so {DEFAULT_RATE:g} is assumed; --rate sets it")
        return rate or DEFAULT_RATE

    def count(self, track: Track) -> int:
        """How many frames to expect. Where the container does not say, its packets are counted."""
        packets = track.stream.frames
        if not packets:
            with open_container(self.path) as container:
                packets = sum(1 for _ in readable_packets(container, container.streams[track.stream.index]))
        return packets - track.lead

    def packets(self) -> Iterator[av.Packet]:
        """Every stream's packets, on one clock that starts at `origin`."""
        main = self.tracks[0]
        leaps = has_flag(self.container.format, av.format.Flags.ts_discont)
        clock, end = Clock(self.origin, 1 / main.rate, leaps=leaps), 0.0
        try:
            for packet in self.container.demux():
                if packet.size:
                    if packet.pts is not None:
                        end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                    clock.restamp(packet)
                    yield packet
        except av.FFmpegError as error:
            self.findings.problem(f"{self.path}: unreadable after {end:.1f} s: {error.strerror}")
        if clock.jumped:
            self.findings.note(
                f"{self.path}: its clock jumps, so each piece is timed to follow the one before"
            )
        # A stream's length is FFmpeg's guess, and no statement of the file's.
        stated = 0 if leaps or is_bare(main.stream) else (self.container.duration or 0) / av.time_base
        if 0 < end < stated - max(MISSING_END, 2 / float(main.rate)):
            self.findings.problem(f"{self.path} is cut short: {end:.1f} s of {stated:.1f} s are there")

    def finish(self) -> None:
        """Once every packet is decoded, name the frames that were damaged or never came."""
        if damaged := sum(max(track.damaged, track.missing) for track in self.tracks):
            self.findings.problem(f"{self.path}: {damaged} damaged frame(s)")


def readable_packets(container: InputContainer, stream: av.stream.Stream) -> Iterator[av.Packet]:
    with suppress(av.FFmpegError):  # named when the file is read in earnest
        yield from (packet for packet in container.demux(stream) if packet.size)


def _first_frame(
    container: InputContainer, stream: av.VideoStream, from_key_frame: bool
) -> tuple[av.VideoFrame | None, int]:
    """The first frame, and how many packets came before the first key frame."""
    lead, waiting = 0, from_key_frame
    for packet in chain(readable_packets(container, stream), [None]):
        waiting = waiting and packet is not None and not packet.is_keyframe
        lead += waiting
        with suppress(av.FFmpegError):
            for frame in () if waiting else stream.decode(packet):
                return frame, lead
    return None, 0
