"""Copying what a video holds beside its pictures: sound, subtitles and telemetry."""

from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import cast

import av
from av.container import OutputContainer
from av.stream import Stream

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.video import ANY_TEXT, ENCODERS, new_container
from uw_enhance_ros.media.video_reader import VideoReader, is_cover, open_container, readable_packets

TRIAL_PACKETS = 20  # enough for FFmpeg to recognise a stream
LEAST_STEP = 0.001  # seconds between two packets that every container's clock tells apart
LEAD_IN = 0.03  # seconds of sound before the start, which its decoder needs
SAMPLE_RATE, CHANNEL_BITS = 48_000, 128_000  # a second, of sound that is encoded anew
CONTENTS = {"audio": "sound", "subtitle": "subtitles", "video": "pictures", "attachment": "an attachment"}
ADVISED = (".mkv", ".mp4", ".mov", ".ts", ".m2ts", ".avi")


class CopiedStreams:
    """Copies the streams that are not enhanced, and names those that the output cannot hold.

    Raises EnhanceError if it cannot hold the sound and Matroska could.
    """

    def __init__(self, reader: VideoReader, output: OutputContainer, suffix: str) -> None:
        self._reader, self._output, self._suffix = reader, output, suffix.lower()
        self._copies: dict[int, Stream] = {}
        self._recoded: dict[int, av.AudioStream] = {}
        self._latest: dict[int, int] = {}  # the last decoding time written for each stream
        self._homeless: dict[int, Stream] = {}
        self._lost: set[int] = set()
        enhanced = {track.stream.index for track in reader.tracks}
        for stream in reader.container.streams:
            if stream.index in enhanced or is_cover(stream) or self._describes_the_file(stream):
                continue
            if (stream.type != "video" or stream in reader.depth) and _can_hold(
                self._suffix, reader.path, stream
            ):
                copy = self._copies[stream.index] = output.add_stream_from_template(stream)
                copy.metadata.update(stream.metadata)
                copy.disposition = stream.disposition
            elif stream.type == "audio" and _can_hold(".mkv", reader.path, stream):
                raise EnhanceError(
                    f"a {self._suffix} file cannot hold this video's sound; name the output .mkv"
                )
            elif isinstance(stream, av.AudioStream) and stream.codec_context:
                self._recoded[stream.index] = self._add_encoder(stream)
            else:
                self._homeless[stream.index] = stream

    def _add_encoder(self, stream: av.AudioStream) -> av.AudioStream:
        """For sound that hardly any container takes, such as a cheap camera's ADPCM."""
        source, name = stream.codec_context, "libopus" if self._suffix == ".webm" else "aac"
        layout = {1: "mono", 2: "stereo"}.get(source.channels, source.layout.name)
        self._reader.findings.note(
            f"sound in {source.name} cannot be copied, and is encoded anew with {name}"
        )
        encoder = self._output.add_stream(
            name, SAMPLE_RATE, layout=layout, bit_rate=CHANNEL_BITS * source.channels
        )
        return cast(av.AudioStream, encoder)

    def _recode(self, packet: av.Packet, encoder: av.AudioStream) -> None:
        try:
            frames = cast(list[av.AudioFrame], packet.decode())
        except av.FFmpegError:
            self._reader.findings.problem(f"{self._reader.path}: some of the sound is damaged")
            return
        for frame in frames:
            for coded in encoder.encode(frame):
                self._mux(coded, encoder)

    def _describes_the_file(self, stream: Stream) -> bool:
        """MP4's tracks of timecode and chapters are written anew, and GoPro's index for repairs is void."""
        return stream.type == "data" and (
            ("timecode" in stream.metadata and stream.frames == 1)
            or (stream.name == "bin_data" and 0 < stream.frames == len(self._reader.container.chapters()))
            or "GoPro SOS" in stream.metadata.get("handler_name", "")
        )

    def write(self, packet: av.Packet) -> None:
        index = packet.stream.index
        if packet.is_discard and ((packet.pts or 0) + (packet.duration or 0)) * packet.time_base < -LEAD_IN:
            return  # an edit has trimmed it off, and most containers would play it again
        if index in self._copies:
            self._mux(packet, self._copies[index])
        elif index in self._recoded:
            self._recode(packet, self._recoded[index])
        else:
            self._lost.add(index)

    def _mux(self, packet: av.Packet, stream: Stream) -> None:
        index = stream.index
        if packet.pts is None and packet.dts is None:  # telemetry that only says where it lies
            packet.pts = packet.dts = self._latest.get(index, 0)
        if packet.dts is not None:
            # The sound of two joined pieces may overlap a little, which no muxer accepts.
            step = max(1, min(round(LEAST_STEP / packet.time_base), packet.duration or 1))
            earliest = self._latest[index] + step if index in self._latest else packet.dts
            packet.dts = self._latest[index] = max(packet.dts, earliest)
            packet.pts = packet.dts if packet.pts is None else max(packet.pts, packet.dts)
        packet.stream = stream
        self._output.mux(packet)

    def finish(self) -> None:
        """A stream that never had a packet is no loss."""
        for encoder in self._recoded.values():
            for coded in encoder.encode(None):
                self._mux(coded, encoder)
        findings = self._reader.findings
        for index, stream in self._homeless.items():
            what = f"{self._reader.path}: left out stream {index} ({CONTENTS.get(stream.type, 'telemetry')})"
            if stream.type == "attachment":
                findings.note(f"{what}, which only a .mkv file can hold")
            elif index in self._lost and stream.type == "video" and stream not in self._reader.depth:
                findings.problem(f"{what}, which cannot be decoded")
            elif index in self._lost:
                findings.problem(f"{what}, which cannot be copied to {self._suffix}{self._advice(stream)}")

    def _advice(self, stream: Stream) -> str:
        better = next((suffix for suffix in ADVISED if _can_hold(suffix, self._reader.path, stream)), None)
        return f"; name the output {better}" if better else ""


def _can_hold(suffix: str, source: Path, stream: Stream) -> bool:
    """Found by trial, since some containers take any stream and then forget what it was."""
    form = ENCODERS[suffix]
    if stream.type in ("attachment", "unknown"):
        return stream.type == "attachment" and suffix == ".mkv"
    # Kinds of telemetry have tags only within one family of containers, and FFmpeg garbles unknown ones.
    if stream.type == "data" and not (stream.name and form.muxer in stream.container.format.name.split(",")):
        return False
    trial = BytesIO()
    try:
        with open_container(source) as container, new_container(trial, form) as output:
            original = container.streams[stream.index]
            copy = output.add_stream_from_template(original)
            for packet in islice(readable_packets(container, original), TRIAL_PACKETS):
                if packet.pts is None:
                    break
                packet.stream = copy
                output.mux(packet)
            output.start_encoding()
        if stream.type == "data":
            return True
        trial.seek(0)
        with av.open(trial, "r", **ANY_TEXT) as result:
            return [each.type for each in result.streams] == [stream.type]
    except (ValueError, av.FFmpegError):
        return False
