"""Writing a recording's cameras in another form: as a video, or as a folder of frames."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from uw_enhance_ros.convert.bag_rigs import Rig, View, plan_rigs
from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media import Camera, Shot, open_cameras
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.cameras import choose_cameras
from uw_enhance_ros.media.bags.tracks import sample_topics
from uw_enhance_ros.media.camera import every_frame
from uw_enhance_ros.media.files import name_some, visible_files
from uw_enhance_ros.media.kinds import is_clip
from uw_enhance_ros.media.photo import Photo
from uw_enhance_ros.media.photo_writer import write_photo
from uw_enhance_ros.media.sources import kind_of
from uw_enhance_ros.media.video import DEFAULT_RATE, VideoWriter, format_of
from uw_enhance_ros.media.video_reader import open_container


def _open(job: Job) -> list[Camera]:
    cameras = open_cameras(job.source, job.topics, bit_depth=job.bit_depth, deep=True, rate=job.rate)
    job.findings = cameras[0].findings
    return cameras


def _enhanced(shots: Iterator[Shot], job: Job, enhancer: Enhances) -> AbstractContextManager[Iterator[Shot]]:
    stream = enhancer.stream(smoothing=job.smoothing)
    return overlapped(
        shots, lambda shot: shot._replace(rgb=job.compose(shot.rgb, stream(shot.rgb, shot.stamp)))
    )


def write_video(job: Job, enhancer: Enhances) -> None:
    """A bag's camera, or a folder of frames, as a video."""
    camera, *others = _open(job)
    if others:
        names = ", ".join(each.name for each in (camera, *others))
        raise EnhanceError(f"a video shows one camera; choose one with --topic: {names}")
    files = visible_files(job.source, job.findings) if kind_of(job.source) == "folder" else []
    if clips := list(filter(is_clip, files)):
        job.findings.problem(f"clips are not joined into a video: {name_some(clips, job.source, 3)}")
    job.total = camera.count
    rate = job.rate or camera.rate or DEFAULT_RATE
    shots = (
        shot._replace(stamp=shot.index / rate) if shot.stamp_ns is None else shot for shot in camera.frames()
    )
    with (
        job.staged() as draft,
        VideoWriter(draft, rate) as writer,
        _enhanced(shots, job, enhancer) as results,
    ):
        for shot in results:
            writer.write(shot.rgb, shot.stamp)
            if shot.rgb.dtype != np.uint8:
                job.findings.note(f"deep frames are written with {format_of(draft).bits} bits")
            job.advance()
        job.require_a_frame()
        if writer.track:
            writer.track.name_resized(job.source, job.findings)


def write_frames(job: Job, enhancer: Enhances) -> None:
    """A video's frames as pictures."""
    cameras = _open(job)
    with open_container(job.source) as container:
        if len(container.streams) > len(container.streams.video):
            job.findings.note("frames hold none of the video's sound, subtitles or telemetry")
    every = job.every or 1
    wanted = every_frame if every == 1 else lambda index: index % every == 0
    with _frame_writer({camera.name: camera.count or 0 for camera in cameras}, job) as write:
        for camera in cameras:
            with _enhanced(camera.frames(wanted), job, enhancer) as results:
                for shot in results:
                    write(camera.name, shot)


def write_bag_frames(job: Job, enhancer: Enhances) -> None:
    """A bag's frames as pictures, with the corrections that its new topics would have."""
    bag = Bag(job.source, job.findings)
    cameras = choose_cameras(bag, sample_topics(bag), job.topics)
    with _frame_writer({camera.images.name: camera.images.frames for camera in cameras}, job) as write:
        for rig in plan_rigs(bag, cameras, job, enhancer):
            with overlapped(rig.play(bag), partial(_shots, rig, job)) as moments:
                for name, shot in chain.from_iterable(moments):
                    write(name, shot)
            rig.report(job.findings)


def _shots(rig: Rig, job: Job, views: list[View]) -> list[tuple[str, Shot]]:
    return [
        (track.name, frame.shot(after._replace(rgb=job.compose(view.picture.rgb, after.rgb))))
        for view, (track, frame, after) in zip(views, rig.enhance(views), strict=True)
    ]


@contextmanager
def _frame_writer(counts: dict[str, int], job: Job) -> Iterator[Callable[[str, Shot], None]]:
    """`counts` has the frames of each camera, by its name. Several cameras each get a folder."""

    def write(camera: str, shot: Shot) -> None:
        photo = Photo(shot.rgb, grey=shot.encoding == "mono8")
        if lost := write_photo(folders[camera] / f"{frame_name(shot)}.{job.frames or 'png'}", photo):
            job.findings.note(f"left out of the frames: {', '.join(lost)}")
        job.advance()

    job.expect(sum(len(range(0, count, job.every or 1)) for count in counts.values()))
    with job.staged(folder=True) as draft:
        folders = {name: _new_folder(draft, name) if len(counts) > 1 else draft for name in counts}
        yield write
        job.require_a_frame()


def frame_name(shot: Shot) -> str:
    """The number keeps frames apart and in order where stamps repeat or go back."""
    stamp = round(shot.stamp * 1e9) if shot.stamp_ns is None else shot.stamp_ns
    seconds, nanoseconds = divmod(abs(stamp), 10**9)
    return f"{shot.index:06d}_{'-' * (stamp < 0)}{seconds}.{nanoseconds:09d}"


def _new_folder(parent: Path, camera: str) -> Path:
    """/left/image_raw becomes left_image_raw, so that no topic's name can lead out of the output."""
    name = re.sub(r"\W+", "_", camera).strip("_") or "camera"
    while (parent / name).exists():
        name += "_"
    (parent / name).mkdir()
    return parent / name
