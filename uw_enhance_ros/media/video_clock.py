"""One clock for a video file whose own starts again, as where pieces were joined or a camera restarted."""

from dataclasses import dataclass
from fractions import Fraction

import av

LONGEST_PAUSE = 10  # seconds, or frames of a time-lapse; a longer step is a jump of the clock
REORDERED = 8  # frames, more than encoders move one by


@dataclass
class _Progress:
    """How far one stream has come, in seconds."""

    offset: Fraction
    latest: Fraction | None = None  # decoding time
    end: Fraction = Fraction(0)  # of what is shown or heard


class Clock:
    """Restamps packets, so that time starts at `origin` and each piece follows the one before.

    The streams of one piece share an offset, which keeps sound in step. `leaps` says that the format's
    clock may also jump forwards; otherwise a gap is a true pause.
    """

    def __init__(self, origin: Fraction, period: Fraction, *, leaps: bool) -> None:
        self._offset = -origin  # of the newest piece
        self._period = period
        self._longest = LONGEST_PAUSE * max(Fraction(1), period)
        self._leaps = leaps
        self._streams: dict[int, _Progress] = {}
        self._picture_end = Fraction(0)
        self.jumped = False

    def restamp(self, packet: av.Packet) -> None:
        stream, tick = packet.stream, packet.time_base
        progress = self._streams.setdefault(stream.index, _Progress(self._offset))
        if stream.type not in ("video", "audio"):  # too sparse to show a jump
            progress.offset = self._offset
        elif packet.dts is not None and self._jumps(progress, packet.dts * tick + progress.offset):
            begins = (packet.dts if packet.pts is None else packet.pts) * tick
            if abs(begins + self._offset - progress.end) > self._longest or self._offset == progress.offset:
                self._offset = max(progress.end, self._picture_end) - begins
            progress.offset, progress.latest, self.jumped = self._offset, None, True

        shift = round(progress.offset / tick)
        if packet.dts is not None:
            packet.dts += shift
            progress.latest = packet.dts * tick
        if packet.pts is not None:
            packet.pts += shift
            length = packet.duration * tick if packet.duration else self._period
            progress.end = max(progress.end, packet.pts * tick + length)
            if stream.type == "video":
                self._picture_end = progress.end

    def _jumps(self, progress: _Progress, time: Fraction) -> bool:
        step = 0 if progress.latest is None else time - progress.latest
        # Matroska states no decoding times, and FFmpeg's guess of them may step back a little.
        return not -self._period <= step <= self._longest if self._leaps else step < -REORDERED * self._period
