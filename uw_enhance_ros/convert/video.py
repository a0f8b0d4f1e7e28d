"""Enhancing a video file, with its timing, rotation and sound."""

from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from typing import Any, NamedTuple

import av

from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.output import staged
from uw_enhance_ros.media.video import MATRICES, VideoWriter
from uw_enhance_ros.media.video_reader import VideoReader, display_matrix, open_video, upright

UNSPECIFIED = 2  # FFmpeg's AVCOL_SPC_UNSPECIFIED
WITH_ROTATION = (".mp4", ".m4v", ".mov", ".mkv")


class Step(NamedTuple):
    """A frame, and the packets of other streams that came before it."""

    packets: list[av.Packet]
    rgb: Frame | None = None
    seconds: Fraction = Fraction(0)


def transcode(job: Job, enhancer: Enhances) -> None:
    job.total = open_video(job.source, job.findings).count
    stream = enhancer.stream(smoothing=job.smoothing)

    def enhance(step: Step) -> Step:
        if step.rgb is None:
            return step
        return step._replace(rgb=job.compose(step.rgb, stream(step.rgb, float(step.seconds))))

    with closing(VideoReader(job.source, job.findings)) as reader:
        first = next((item[0] for item in reader.items() if isinstance(item, tuple)), None)
    if first is None:
        raise EnhanceError(f"{job.source} has no readable frame")
    with (
        staged(job.output, source=job.source, force=job.force) as draft,
        closing(VideoReader(job.source, job.findings)) as reader,
        VideoWriter(draft, reader.rate, time_base=reader.stream.time_base) as writer,
    ):
        turn = _copy_appearance(reader, first, writer, job)
        copies = _copy_other_streams(reader, writer, job)
        height, width = upright(reader.rgb(first), turn).shape[:2]
        writer.start(width * 2 if job.side_by_side else width, height)
        with overlapped(_steps(reader, turn), enhance) as steps:
            for step in steps:
                for packet in step.packets:
                    if packet.stream.index in copies:
                        _shift(packet, round(reader.start / packet.time_base))
                        packet.stream = copies[packet.stream.index]
                        writer.container.mux(packet)
                if step.rgb is not None:
                    writer.write_at(step.rgb, step.seconds)
                    job.advance()


def _steps(reader: VideoReader, turn: list[int] | None) -> Iterator[Step]:
    packets: list[av.Packet] = []
    for item in reader.items():
        if isinstance(item, tuple):
            yield Step(packets, upright(reader.rgb(item[0]), turn), item[1])
            packets = []
            continue
        packets.append(item)
        if len(packets) > 100:  # the sound may go on long after the picture
            yield Step(packets)
            packets = []
    yield Step(packets)


def _shift(packet: av.Packet, ticks: int) -> None:
    if packet.pts is not None:
        packet.pts -= ticks
    if packet.dts is not None:
        packet.dts -= ticks


def _copy_appearance(
    reader: VideoReader, first: av.VideoFrame, writer: VideoWriter, job: Job
) -> list[int] | None:
    """Returns the rotation that must go into the pixels, because the output cannot state it."""
    writer.container.metadata.update(reader.container.metadata)
    # Players guess the colours of an untagged video from its size, so it stays untagged.
    if first.colorspace in (*MATRICES, UNSPECIFIED):
        writer.stream.colorspace = first.colorspace
    writer.stream.color_primaries, writer.stream.color_trc = first.color_primaries, first.color_trc

    turn = display_matrix(first)
    can_state = job.output.suffix.lower() in WITH_ROTATION and hasattr(writer.stream, "set_display_matrix")
    if turn and can_state and not job.side_by_side:
        writer.stream.set_display_matrix(turn)
        turn = None
    if aspect := reader.stream.sample_aspect_ratio:
        on_its_side = turn and abs(turn[1]) > abs(turn[0])
        writer.stream.codec_context.sample_aspect_ratio = 1 / aspect if on_its_side else aspect
    return turn


def _copy_other_streams(reader: VideoReader, writer: VideoWriter, job: Job) -> dict[int, Any]:
    copies = {}
    for stream in reader.container.streams:
        if stream.index == reader.stream.index:
            continue
        try:
            if stream.type in ("audio", "subtitle"):
                copies[stream.index] = writer.container.add_stream_from_template(stream)
                copies[stream.index].metadata.update(stream.metadata)
                continue
        except ValueError as error:
            if stream.type == "audio":
                raise EnhanceError(
                    f"a {job.output.suffix} file cannot hold this video's sound; name the output .mkv"
                ) from error
        job.findings.note(f"left out stream {stream.index} ({stream.type}), which the output cannot hold")
    return copies
