"""Enhancing a video file: every picture track, with its timing, its tags and the other streams."""

from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
from av.container import OutputContainer

from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.convert.sidecars import find_sidecars, staged_with_sidecars
from uw_enhance_ros.convert.video_streams import CopiedStreams
from uw_enhance_ros.convert.video_tags import copy_tags, is_spherical, name_lost_tags
from uw_enhance_ros.frames import Pixels
from uw_enhance_ros.media.photo import oriented
from uw_enhance_ros.media.video import CODEC_OPTIONS, Format, TrackWriter, format_of, new_container
from uw_enhance_ros.media.video_reader import VideoReader
from uw_enhance_ros.media.video_track import Track, top_field_first
from uw_enhance_ros.messages.yuv import MATRICES

BATCH_PACKETS = 100  # the sound may go on long after the picture


class Lane:
    """One picture track on its way through the conversion."""

    def __init__(
        self, track: Track, output: OutputContainer, form: Format, job: Job, enhancer: Enhances
    ) -> None:
        self.track, self._job = track, job
        self._stream = enhancer.stream(smoothing=job.smoothing)
        source, first = track.stream, track.first
        keeps_form = form.states_turn and not job.side_by_side
        self._turn_back = track.orientation if keeps_form else 1
        shown = track.rgb(first, deep=True)
        same_codec = (
            keeps_form and is_spherical(first) and source.codec_context.codec.canonical_name in CODEC_OPTIONS
        )
        self.writer = TrackWriter(
            output,
            form,
            self._stored(shown, shown),
            track.rate,
            time_base=track.time_base,
            template=source if same_codec else None,
        )
        codec = self.writer.codec
        if first.colorspace in MATRICES:  # even "unspecified": players guess, so it must stay so
            codec.colorspace = first.colorspace
        codec.color_primaries, codec.color_trc = first.color_primaries, first.color_trc
        if keeps_form:
            self.writer.stream.set_display_matrix(track.turn)
        turns_pixels = track.orientation != self._turn_back
        if aspect := source.sample_aspect_ratio:
            on_its_side = turns_pixels and shown.shape[1] != first.width
            codec.sample_aspect_ratio = 1 / aspect if on_its_side else aspect
        self.keeps_fields = (
            first.interlaced_frame and not turns_pixels and codec.codec.canonical_name == "h264"
        )
        if self.keeps_fields:
            self.writer.interlace(top_first=top_field_first(first))
        codec.open()
        if track.bits > form.bits:
            job.findings.note(f"a video of {track.bits} bits is written with {form.bits}")
        if any(part.is_alpha for part in first.format.components):
            job.findings.note("a video's transparency is left out")

    def enhance(self, rgb: Pixels, seconds: Fraction) -> Pixels:
        return self._stored(rgb, self._stream(rgb, float(seconds)))

    def _stored(self, before: Pixels, after: Pixels) -> Pixels:
        return oriented(self._job.compose(before, after), self._turn_back, back=True)


class Due(NamedTuple):
    lane: Lane
    rgb: Pixels
    seconds: Fraction
    fields: av.VideoFrame | None


class Step(NamedTuple):
    """A frame, and the packets of other streams that came before it."""

    packets: list[av.Packet]
    frame: Due | None = None


def convert_video(job: Job, enhancer: Enhances) -> None:
    with staged_with_sidecars(job) as draft:
        transcode(job.source, draft, job, enhancer, has_sidecars=bool(find_sidecars(job.source, job.output)))


def transcode(source: Path, draft: Path, job: Job, enhancer: Enhances, *, has_sidecars: bool) -> None:
    """Write the enhanced video to `draft`, in the container that its extension names."""
    form = format_of(draft)
    with closing(VideoReader(source, job.findings, rate=job.rate)) as reader:
        main = reader.tracks[0]
        job.expect(sum(map(reader.count, reader.tracks)))
        if (
            main.lead
            and main.first.pts is not None
            and len(reader.container.streams) == 1
            and not has_sidecars
        ):
            reader.origin = main.first.pts * main.time_base  # nothing has to stay in step with a blank start
        with new_container(draft, form) as output:
            lanes = {track.stream.index: Lane(track, output, form, job, enhancer) for track in reader.tracks}
            copy_tags(reader, output)
            copies = CopiedStreams(reader, output, draft.suffix)
            with overlapped(_steps(reader, lanes), _enhance) as steps:
                for packets, frame in steps:
                    for packet in packets:
                        copies.write(packet)
                    if frame:
                        frame.lane.writer.write(frame.rgb, frame.seconds, fields=frame.fields)
                        job.advance()
            for lane in lanes.values():
                lane.writer.finish()
                lane.writer.name_resized(source, job.findings)
            copies.finish()
        reader.finish()
        name_lost_tags(reader, draft)


def _steps(reader: VideoReader, lanes: dict[int, Lane]) -> Iterator[Step]:
    others: list[av.Packet] = []

    def decoded(lane: Lane, packet: av.Packet | None) -> Iterator[Step]:
        for frame, seconds in lane.track.decode(packet):
            due = Due(lane, lane.track.rgb(frame, deep=True), seconds, frame if lane.keeps_fields else None)
            yield Step(taken(), due)

    def taken() -> list[av.Packet]:
        packets, others[:] = others[:], []
        return packets

    for packet in reader.packets():
        if packet.stream.index in lanes:
            yield from decoded(lanes[packet.stream.index], packet)
            continue
        others.append(packet)
        if len(others) > BATCH_PACKETS:
            yield Step(taken())
    for lane in lanes.values():
        yield from decoded(lane, None)
    yield Step(taken())


def _enhance(step: Step) -> Step:
    if (frame := step.frame) is None:
        return step
    return Step(step.packets, frame._replace(rgb=frame.lane.enhance(frame.rgb, frame.seconds)))
