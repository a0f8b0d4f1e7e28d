"""Writing a video from frames and their times."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, NamedTuple, cast

import av
import numpy as np
from av.codec.context import Flags
from av.container import OutputContainer

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.media.video_clock import LONGEST_PAUSE
from uw_enhance_ros.messages import yuv

DEFAULT_RATE = 30.0
BT601 = 6  # FFmpeg's AVCOL_SPC_SMPTE170M
# Cameras write tags that are not UTF-8. PyAV 19 copes by itself, and no longer has the option.
ANY_TEXT: dict[str, Any] = {"metadata_errors": "surrogateescape"} if int(av.__version__[:2]) < 19 else {}

CODEC_OPTIONS = {
    "h264": {"crf": "18", "preset": "veryfast"},
    "hevc": {"crf": "18", "preset": "ultrafast", "x265-params": "log-level=none"},
    "vp9": {"crf": "24", "b": "0", "deadline": "realtime", "cpu-used": "6"},
}


class Format(NamedTuple):
    muxer: str
    encoder: str = "libx264"
    bits: int = 10  # the most that the encoder takes
    states_turn: bool = False
    options: tuple[tuple[str, str], ...] = (("strict", "unofficial"),)  # as FFmpeg counts MP4's 360 tags


AVCHD = Format("mpegts", options=(("mpegts_m2ts_mode", "1"),))
ENCODERS = {
    ".mp4": Format("mp4", states_turn=True),
    ".m4v": Format("mp4", states_turn=True),
    ".mov": Format("mov", states_turn=True),
    ".mkv": Format("matroska", states_turn=True),
    ".avi": Format("avi"),
    ".webm": Format("webm", "libvpx-vp9", bits=8),
    ".ts": Format("mpegts"),
    ".mts": AVCHD,
    ".m2ts": AVCHD,
}


def as_fraction(rate: float) -> Fraction:
    """Frames a second, such as 30000/1001 for 29.97003."""
    return Fraction(rate).limit_denominator(1001) or Fraction(rate).limit_denominator()


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in ENCODERS:
        raise EnhanceError(f"{path.name}: a video's name must end in one of {', '.join(ENCODERS)}")
    return ENCODERS[path.suffix.lower()]


@contextmanager
def new_container(target: Path | BinaryIO, form: Format) -> Iterator[OutputContainer]:
    # An absolute path, because FFmpeg reads "dive 10:30.mp4" as a protocol and an address.
    name = str(target.absolute()) if isinstance(target, Path) else target
    container = av.open(name, "w", form.muxer, container_options=dict(form.options), **ANY_TEXT)
    try:
        yield container
    except BaseException:
        with suppress(av.FFmpegError):  # the first error is the one to show
            container.close()
        raise
    container.close()


class TrackWriter:
    """Encodes one picture track of a container. Its size, and 8 or 10 bits, follow from `like`.

    A `template` lends its codec and its side data, which is PyAV's only way to write a 360 tag.
    """

    def __init__(
        self,
        container: OutputContainer,
        form: Format,
        like: Pixels,
        rate: Fraction,
        *,
        time_base: Fraction = Fraction(1, 90_000),
        template: av.VideoStream | None = None,
    ) -> None:
        self._container, self._rate = container, rate
        self._time_base = 1 / rate if form.muxer == "avi" else time_base
        if template is None:
            self.stream = cast(av.VideoStream, container.add_stream(form.encoder, rate))
        else:
            self.stream = container.add_stream_from_template(template)
        self.codec = codec = self.stream.codec_context
        codec.options = dict(CODEC_OPTIONS[codec.codec.canonical_name])
        if template is not None:
            codec.framerate, codec.bit_rate, codec.extradata = rate, 0, None
            codec.flags |= Flags.global_header
        if form.muxer == "avi":  # which has no way to state a reordering
            codec.max_b_frames = 0
        self.stream.time_base = codec.time_base = self._time_base
        codec.height, codec.width = like.shape[:2]
        odd = codec.width % 2 or codec.height % 2
        codec.pix_fmt = ("yuv444p" if odd else "yuv420p") + (
            "" if like.dtype == np.uint8 or form.bits == 8 else "10le"
        )
        codec.colorspace, codec.color_range = BT601, av.video.reformatter.ColorRange.MPEG
        codec.thread_type = "AUTO"
        self._resized = 0  # frames
        self._tick = -1

    def interlace(self, *, top_first: bool) -> None:
        self.codec.flags |= Flags.interlaced_dct | Flags.interlaced_me
        order, x264 = ("tt", "tff=1") if top_first else ("bb", "bff=1")
        self.codec.options |= {"field_order": order, "x264-params": x264}

    def write(self, rgb: Pixels, seconds: float | Fraction, *, fields: av.VideoFrame | None = None) -> None:
        """Show a frame at this time. It is interlaced as `fields` is."""
        codec = self.codec
        if fields is None:
            frame = av.VideoFrame(codec.width, codec.height, cast(str, codec.pix_fmt))
        else:  # PyAV cannot set the field order, but a converted frame inherits it
            frame = fields.reformat(codec.width, codec.height, "gray").reformat(format=codec.pix_fmt)
            frame.pict_type = av.video.frame.PictureType.NONE
        frame.colorspace, frame.color_range = codec.colorspace, codec.color_range
        yuv.fill(frame, rgb)
        self._resized += rgb.shape[:2] != (codec.height, codec.width)
        frame.pts = self._tick = max(self._tick + 1, round(seconds / self._time_base))
        frame.time_base = self._time_base
        self._mux(frame)

    def name_resized(self, source: Path, findings: Findings) -> None:
        if self._resized:
            size = f"{self.codec.width}x{self.codec.height}"
            findings.note(f"{source}: {self._resized} frame(s) of another size are scaled to {size}")

    def finish(self) -> None:
        self._mux(None)

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self.stream.encode(frame):
            # Without a duration, MP4 hides the last frame.
            packet.duration = packet.duration or max(1, round(1 / (self._rate * packet.time_base)))
            self._container.mux(packet)


class VideoWriter:
    """A video of one camera. Frames keep the spacing of their stamps, and all take the size of the first."""

    def __init__(self, path: Path | str, rate: float = DEFAULT_RATE) -> None:
        self._form, self._rate = format_of(Path(path)), rate
        self._closing = ExitStack()
        self._container = self._closing.enter_context(new_container(Path(path), self._form))
        self.track: TrackWriter | None = None
        self._stamp = self._seconds = 0.0

    def write(self, rgb: Pixels, stamp: float) -> None:
        """Where a stamp repeats or jumps, the frame follows the last at the nominal rate."""
        if self.track is None:
            self.track = TrackWriter(self._container, self._form, rgb, as_fraction(self._rate))
        else:
            step, period = stamp - self._stamp, 1 / self._rate
            self._seconds += step if 0 < step <= LONGEST_PAUSE * max(1, period) else period
        self._stamp = stamp
        self.track.write(rgb, self._seconds)

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self.track and error is None:
            with self._closing:
                self.track.finish()
        else:
            self._closing.__exit__(kind, error, trace)
