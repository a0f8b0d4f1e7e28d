"""H.264 and H.265 cameras, whose messages can only be decoded in turn."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import MAX_PIXELS, check_size
from uw_enhance_ros.messages.types import (
    CameraMessage,
    Header,
    Samples,
    format_of,
    header_of,
    is_raw,
    stamp_ns,
)

if TYPE_CHECKING:  # PyAV is slow to import, and most cameras do without it
    from av import VideoCodecContext, VideoFrame


class _Codec(NamedTuple):
    decoder: str
    names: re.Pattern[str]  # drivers state the standard or their encoder: H.264, libx264, hevc_nvenc
    slice_start: re.Pattern[bytes]  # a slice's NAL header, by table 7-1 of each standard, and its first byte


_H264 = _Codec(
    "h264",
    re.compile(r"[hx]\.?264|\bavc", re.IGNORECASE),
    re.compile(rb"\0\0\x01[\x01-\x05\x21-\x25\x41-\x45\x61-\x65](.)", re.DOTALL),
)
_H265 = _Codec(
    "hevc", re.compile(r"[hx]\.?265|hevc", re.IGNORECASE), re.compile(rb"\0\0\x01[\0-\x3f].(.)", re.DOTALL)
)
_STILL_CODEC = re.compile("jpe?g|png", re.IGNORECASE)
_ANNEX_B_START = re.compile(rb"\0\0+\x01")
_FIRST_SLICE = 0x80  # the bit in that byte which says that the slice begins a picture
_LONGEST_DELAY = 64  # packets; twice the 16 frames, or 32 fields, that a stream may reorder
_B_FRAME = 3  # FFmpeg's AV_PICTURE_TYPE_B
_UNBIASED = 0x42010  # swscale's POINT, FULL_CHR_H_INT and ACCURATE_RND; its default is a level too dark
HDR_TRANSFERS = {16: "PQ", 18: "HLG"}  # by FFmpeg's AVColorTransferCharacteristic


def _codec_of(message: CameraMessage) -> _Codec | None:
    return next((codec for codec in (_H264, _H265) if codec.names.search(format_of(message))), None)


def is_video(message: CameraMessage) -> bool:
    """Whether this is a packet of video, rather than a picture that can be decoded by itself."""
    if hasattr(message, "timestamp") or hasattr(message, "pts"):  # CompressedVideo, FFMPEGPacket
        return not _STILL_CODEC.search(format_of(message))
    return not is_raw(message) and _codec_of(message) is not None


def rgb_of(frame: "VideoFrame", *, deep: bool = False) -> Samples:
    """By its own matrix and range. With `deep`, a frame of over 8 bits is uint16 over the full range."""
    from uw_enhance_ros.messages import yuv  # Numba, too, is slow to import

    deep = deep and frame.format.components[0].bits > 8
    if yuv.is_planar(frame):
        return yuv.to_rgb(frame, np.uint16 if deep else np.uint8)
    return frame.to_ndarray(format="rgb48le" if deep else "rgb24", interpolation=_UNBIASED)


class DecodedFrame(NamedTuple):
    """A frame of a video, not yet in RGB. Decoder takes it in place of a message."""

    header: Header
    planes: "VideoFrame"


class VideoDecoder:
    """Decodes one camera's packets, each an Annex B access unit. It may join between key frames."""

    def __init__(self) -> None:
        self.skipped = 0  # packets that led up to the first key frame, which nothing can decode
        self.lost = 0  # later packets that gave no frame
        self.patched = 0  # frames in which FFmpeg hid some damage
        self.misframed = 0  # packets that hold part of a frame, or several
        self._fields = 1  # the pictures that one frame may be coded as
        self._codec: _Codec | None = None
        self._context: VideoCodecContext | None = None
        self._unanswered: dict[int, Header] = {}  # by the packet's number
        self._count = 0
        self._started_at: int | None = None  # the count when the first frame came out
        self._anchor = 0  # the packet of the last I- or P-frame shown
        self._stamp = 0
        self._stamps_rise = True

    @property
    def waiting(self) -> bool:
        """Whether the first key frame is still to come."""
        return self._started_at is None

    def feed(self, message: CameraMessage) -> list[DecodedFrame]:
        """The frames that this packet completes, in the order of showing. Every packet must come here.

        Raises EnhanceError for another codec, a damaged packet, HDR or an oversized frame, and carries on.
        """
        import av

        codec, data = _codec_of(message), bytes(message.data)
        if codec is None:
            raise EnhanceError(f"unsupported video codec {format_of(message)[:40]!r}; use H.264 or H.265")
        if not data:  # from an encoder that is still filling its queue
            return []
        if not _ANNEX_B_START.match(data):
            raise EnhanceError(
                f"the {len(data)} bytes of a {codec.decoder} packet have no Annex B start code"
            )
        context = self._context if self._context and codec is self._codec else self._open(codec)
        packet = av.Packet(data)
        packet.pts = self._count = self._count + 1
        slices = codec.slice_start.findall(data)
        if slices:  # some drivers send the parameter sets by themselves
            self._unanswered[self._count] = header_of(message)
            self._stamps_rise &= stamp_ns(message) >= self._stamp
            self._stamp = stamp_ns(message)
        try:
            frames = context.decode(packet)
        except av.FFmpegError as error:
            frames = []
            if self._unanswered.pop(self._count, None):
                check_size(context.width or 1, context.height or 1)
                if not self.waiting:
                    raise EnhanceError(f"a {codec.decoder} packet of {len(data)} bytes is damaged") from error
                self.skipped += 1
        answers = self._answer(context, frames)
        if slices and not self.waiting:
            self.misframed += not 0 < sum(each[0] >= _FIRST_SLICE for each in slices) <= self._fields
        self._give_up(before=self._count - _LONGEST_DELAY)
        return answers

    def flush(self) -> list[DecodedFrame]:
        """The frames that were held back for reordering. The next packet starts a new stream."""
        import av

        context, self._context, answers = self._context, None, []
        try:
            with suppress(av.FFmpegError):
                answers = self._answer(context, context.decode(None)) if context else []
        finally:
            self._give_up(before=self._count + 1)
        return answers

    def _open(self, codec: _Codec) -> "VideoCodecContext":
        import av

        self._give_up(before=self._count + 1)
        context = av.CodecContext.create(codec.decoder, "r")
        assert isinstance(context, av.VideoCodecContext)
        context.options = {"max_pixels": str(MAX_PIXELS)}
        context.thread_type = "SLICE"  # threads over frames would each add a frame of delay
        self._codec, self._context = codec, context
        return context

    def _answer(self, context: "VideoCodecContext", frames: list["VideoFrame"]) -> list[DecodedFrame]:
        answers = []
        for frame in frames:
            # Older FFmpegs show H.265 on a grey ground before a key frame. H.264 may never have one.
            too_early = self.waiting and self._codec is _H265 and not frame.key_frame
            if too_early or frame.pts not in self._unanswered:
                continue
            number = frame.pts
            if self.waiting or not context.has_b_frames:
                self._give_up(before=number)
            if frame.pict_type != _B_FRAME:
                self._anchor = number
            elif self._stamps_rise:
                self._take_oldest_header(number)
            self._started_at = self._started_at or self._count
            self._fields = max(self._fields, 1 + frame.interlaced_frame)
            self.patched += frame.is_corrupt
            answers.append(DecodedFrame(self._unanswered.pop(number), frame))
        if answers and (transfer := HDR_TRANSFERS.get(context.color_trc)):
            raise EnhanceError(f"HDR video ({transfer}) is not supported; set the camera to SDR")
        return answers

    def _take_oldest_header(self, number: int) -> None:
        """For packets that were stamped as they arrived, though their frames are shown in another order."""
        overtaken = [other for other in self._unanswered if self._anchor < other < number]
        headers = [self._unanswered[each] for each in (*overtaken, number)]
        self._unanswered.update(zip((number, *overtaken), headers, strict=True))

    def _give_up(self, *, before: int) -> None:
        for number in [number for number in self._unanswered if number < before]:
            del self._unanswered[number]
            if self._started_at is None or number <= self._started_at:
                self.skipped += 1
            else:
                self.lost += 1
