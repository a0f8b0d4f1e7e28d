"""A video file's tracks as cameras, decoding little more than the frames that are wanted."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import cast

import av

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.camera import Camera, Findings, Shot, Wanted, every_frame
from uw_enhance_ros.media.video_reader import VideoReader
from uw_enhance_ros.media.video_track import Track, is_bare

LONGEST_GROUP = 1000  # packets from one key frame to the next that are held in memory


def open_video(
    path: Path, findings: Findings, *, deep: bool = False, rate: float | None = None
) -> list[Camera]:
    """One camera for each picture track, the main one first."""
    with closing(VideoReader(path, findings, rate=rate)) as reader:
        return [
            Camera(
                f"{path.name} track {place + 1}" if place else path.name,
                reader.count(track),
                float(track.rate),
                _Frames(path, findings, place, deep, rate).read,
                findings,
            )
            for place, track in enumerate(reader.tracks)
        ]


class _CannotSkip(Exception):
    """From this index on, every frame must be decoded."""


@dataclass
class _Frames:
    path: Path
    findings: Findings
    place: int
    deep: bool
    rate: float | None

    def read(self, wanted: Wanted) -> Iterator[Shot]:
        start = 0
        if wanted is not every_frame:
            try:
                yield from self._skipping(wanted)
                return
            except _CannotSkip as stop:
                (start,) = stop.args
        with self._opened() as (reader, track, packets):
            frames = chain.from_iterable(map(track.decode, chain(packets, [None])))
            for index, (frame, seconds) in enumerate(frames):
                if index >= start and wanted(index):
                    yield self._shot(track, index, frame, seconds)
            reader.finish()

    @contextmanager
    def _opened(self) -> Iterator[tuple[VideoReader, Track, Iterator[av.Packet]]]:
        with closing(VideoReader(self.path, self.findings, rate=self.rate)) as reader:
            track = reader.tracks[self.place]
            yield (
                reader,
                track,
                (each for each in reader.packets() if each.stream.index == track.stream.index),
            )

    def _shot(self, track: Track, index: int, frame: av.VideoFrame, seconds: Fraction) -> Shot:
        return Shot(cast(Frame, track.rgb(frame, deep=self.deep)), float(seconds), f"{index:06d}", index)

    def _skipping(self, wanted: Wanted) -> Iterator[Shot]:
        """Decodes each group of pictures only as far as its last wanted frame."""
        with self._opened() as (_, track, packets):
            stream = track.stream
            untimed = is_bare(stream) or stream.container.format.name == "avi"
            if not track.frame_to_a_packet or track.lead or untimed:
                raise _CannotSkip(0)
            start, previous = 0, list[av.Packet]()
            for group in _groups(packets):
                times = sorted({each.pts for each in group if each.pts is not None and not each.is_discard})
                if len(times) < len(group) or len(group) > LONGEST_GROUP:
                    raise _CannotSkip(start)
                due = {time: index for index, time in enumerate(times, start) if wanted(index)}
                if due:
                    last = max(place for place, each in enumerate(group) if each.pts in due)
                    # Frames that are shown before their group's key frame lean on the group before.
                    needed = (previous if min(due) < (group[0].pts or 0) else []) + group[: last + 1]
                    for frame, seconds in chain.from_iterable(map(track.decode, [*needed, None])):
                        if due and frame.pts == min(due) and not frame.is_corrupt:
                            yield self._shot(track, due.pop(min(due)), frame, seconds)
                    if due:  # damage, or a key frame that does not stand alone
                        raise _CannotSkip(min(due.values()))
                    stream.codec_context.flush_buffers()
                start, previous = start + len(group), group


def _groups(packets: Iterable[av.Packet]) -> Iterator[list[av.Packet]]:
    group: list[av.Packet] = []
    for packet in packets:
        if group and (packet.is_keyframe or len(group) > LONGEST_GROUP):
            yield group
            group = []
        group.append(packet)
    yield group
