"""One picture track of a video file: what it is like, and its frames as RGB."""

from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.format import Flags

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels, check_size
from uw_enhance_ros.media.photo import ORIENTATIONS, oriented
from uw_enhance_ros.messages import rgb_of
from uw_enhance_ros.messages.video import HDR_TRANSFERS


class Track:
    """Decodes the packets of `stream`. `first` is its first frame, which follows `lead` useless packets."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame, lead: int, rate: Fraction) -> None:
        self.stream, self.first, self.lead, self.rate = stream, first, lead, rate
        self.time_base = Fraction(stream.time_base or 1)
        codec = stream.codec_context.name
        self.frame_to_a_packet = codec in ("h264", "hevc", "mpeg2video") and not first.interlaced_frame
        self.bits = first.format.components[0].bits
        matrix = first.side_data.get("DISPLAYMATRIX")
        #: FFmpeg's 3x3 description of how a player turns and mirrors the frames.
        self.turn: list[int] | None = None if matrix is None else np.frombuffer(matrix, np.int32).tolist()
        self.orientation = orientation(self.turn)
        self.damaged = 0
        self.missing = 0  # packets that have given no frame so far
        self._start: int | None = None
        self._to_skip = lead
        self._seconds = -1 / rate
        stream.codec_context.thread_type = "AUTO"

    def decode(self, packet: av.Packet | None) -> Iterator[tuple[av.VideoFrame, Fraction]]:
        """The frames that a packet completes, with their times in seconds. None drains the decoder."""
        if self._to_skip:
            self._to_skip -= 1
            return
        self.missing += packet is not None and self._owes_a_frame(packet)
        try:
            frames = self.stream.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return
        # AVI states only the order of decoding, and a bare stream no times at all.
        by_order = self.stream.container.format.name == "avi" and self.stream.codec_context.has_b_frames
        for frame in frames:
            self.damaged += frame.is_corrupt
            self.missing -= 1
            tick = None if is_bare(self.stream) else frame.dts if by_order else frame.pts
            self._seconds = self._seconds + 1 / self.rate if tick is None else tick * self.time_base
            yield frame, self._seconds

    def _owes_a_frame(self, packet: av.Packet) -> bool:
        """Decoders drop frames without an error, as after a join between key frames."""
        if self._start is None:
            self._start = packet.pts
        # Frames that are shown before the first key frame lean on what was never recorded.
        shown = packet.pts is not None and packet.pts >= (self._start or 0) and not packet.is_discard
        return shown and self.frame_to_a_packet

    def rgb(self, frame: av.VideoFrame, *, deep: bool) -> Pixels:
        """The frame as a player shows it. With `deep`, one of more than 8 bits comes as uint16."""
        check_size(frame.width, frame.height)
        return oriented(cast(Pixels, rgb_of(frame, deep=deep)), self.orientation)


def is_bare(stream: av.stream.Stream) -> bool:
    """Whether the file is only the codec's stream, such as a .h264, without a container's times."""
    form = stream.container.format
    return has_flag(form, Flags.no_timestamps) or form.name.endswith("_pipe")


def has_flag(form: av.ContainerFormat, flag: Flags) -> bool:
    return bool(form.flags & cast(int, flag.value))


def top_field_first(frame: av.VideoFrame) -> bool:
    """Of an interlaced frame. PyAV does not tell, but a filter can."""
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1)
    )
    graph.link_nodes(source, graph.add("select", "eq(interlace_type,TOPFIRST)"), graph.add("buffersink"))
    graph.push(frame)
    try:
        graph.pull()
    except BlockingIOError:
        return False
    return True


def check_frame(frame: av.VideoFrame) -> None:
    """Refuse a frame that is too large, or HDR, which the models would mistake for a dull picture."""
    check_size(frame.width, frame.height)
    if frame.color_trc in HDR_TRANSFERS:
        raise EnhanceError(
            f"HDR video ({HDR_TRANSFERS[frame.color_trc]}) is not supported; record or export it as SDR"
        )


def orientation(matrix: list[int] | None) -> int:
    """The EXIF orientation nearest to FFmpeg's display matrix."""
    if matrix is None:
        return 1
    swap = abs(matrix[1]) > abs(matrix[0])
    down, across = (matrix[1], matrix[3]) if swap else (matrix[4], matrix[0])
    steps = swap, -1 if down < 0 else 1, -1 if across < 0 else 1
    return next((tag for tag, each in ORIENTATIONS.items() if each == steps), 1)
