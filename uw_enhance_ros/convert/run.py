"""Enhancing a recording of any kind into a new one."""

import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from uw_enhance_ros.convert.bag import convert_bag, writes_folder
from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.convert.video import transcode
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.camera import Shot
from uw_enhance_ros.media.images import FORMATS, Photo, find_pictures, is_image, read_photo, write_photo
from uw_enhance_ros.media.output import check_output, staged
from uw_enhance_ros.media.sources import kind_of, open_cameras
from uw_enhance_ros.media.video import ENCODERS, VideoWriter
from uw_enhance_ros.media.video_reader import DEFAULT_RATE

Converter = Callable[[Job, Enhances], None]


def convert(job: Job, enhancer: Enhances) -> None:
    """Write `job.output`. What could not be read is in `job.findings` afterwards."""
    converter = check(job)
    try:
        converter(job, enhancer)
    except (OSError, sqlite3.Error, av.FFmpegError) as error:
        raise EnhanceError(f"{job.output} was not written: {error}") from error


def check(job: Job) -> Converter:
    """Refuse a job that cannot be done. It is quick, so it can run before a model is loaded."""
    kind = kind_of(job.source, job.topics)
    to_video = job.output.suffix.lower() in ENCODERS
    converter: Converter
    folder = False
    if kind == "picture":
        if not is_image(job.output):
            raise EnhanceError(f"the output of a picture must end in one of {', '.join(FORMATS)}")
        converter = _convert_picture
    elif to_video:
        converter = transcode if kind == "video" else _film
    elif kind == "video":
        # Any unknown file is taken for a video, a phone's HEIC or a camera's raw photo included.
        raise EnhanceError(
            f"{job.source} is not a picture of a kind that is read ({', '.join(FORMATS)}); "
            f"the output of a video must end in one of {', '.join(ENCODERS)}"
        )
    elif is_image(job.output):
        raise EnhanceError(f"the output of a {kind} must be a {kind} or a video, not one picture")
    elif kind == "folder":
        converter, folder = _convert_folder, True
    else:
        converter, folder = convert_bag, writes_folder(job, Bag(job.source, job.findings))
    if job.rate is not None and (kind, to_video) != ("folder", True):
        raise EnhanceError("--rate applies only to a folder that is written as a video")
    check_output(job.output, source=job.source, force=job.force, folder=folder)
    return converter


def _enhance_photo(photo: Photo, job: Job, enhancer: Enhances) -> Photo:
    alpha = np.tile(photo.alpha, 2) if job.side_by_side and photo.alpha is not None else photo.alpha
    return replace(photo, rgb=job.compose(photo.rgb, enhancer(photo.rgb)), alpha=alpha)


def _convert_picture(job: Job, enhancer: Enhances) -> None:
    job.total = 1
    photo = _enhance_photo(read_photo(job.source, job.bit_depth), job, enhancer)
    with staged(job.output, source=job.source, force=job.force) as draft:
        write_photo(draft, photo)
    job.advance()


def _convert_folder(job: Job, enhancer: Enhances) -> None:
    paths = find_pictures(job.source, job.findings)
    job.total = len(paths)
    target = job.output.resolve()
    for path in paths:
        if path.resolve().is_relative_to(target):
            raise EnhanceError(f"{path} is a link into {job.output}; the input is never changed")

    def read() -> Iterator[tuple[Path, Photo]]:
        for path in paths:
            try:
                yield path.relative_to(job.source), read_photo(path, job.bit_depth)
            except EnhanceError as error:
                job.findings.problem(str(error))

    with (
        staged(job.output, source=job.source, force=job.force, folder=True) as draft,
        overlapped(read(), lambda item: (item[0], _enhance_photo(item[1], job, enhancer))) as photos,
    ):
        for name, photo in photos:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                write_photo(draft / name, photo)
            except EnhanceError as error:
                job.findings.problem(str(error))
            else:
                job.advance()
        job.require_a_frame()


def _film(job: Job, enhancer: Enhances) -> None:
    """A bag's camera, or a folder of frames, as a video."""
    camera, *others = open_cameras(job.source, job.topics, bit_depth=job.bit_depth)
    if others:
        names = ", ".join(each.name for each in (camera, *others))
        raise EnhanceError(f"a video shows one camera; choose one with --topic: {names}")
    job.total, job.findings = camera.count, camera.findings
    rate = job.rate or camera.rate or DEFAULT_RATE
    stream = enhancer.stream(smoothing=job.smoothing)

    def enhance(shot: Shot) -> tuple[Frame, float]:
        stamp = shot.index / rate if shot.stamp_ns is None else shot.stamp
        return job.compose(shot.rgb, stream(shot.rgb, stamp)), stamp

    with (
        staged(job.output, source=job.source, force=job.force) as draft,
        VideoWriter(draft, rate) as writer,
        overlapped(camera.frames(), enhance) as frames,
    ):
        for rgb, stamp in frames:
            writer.write(rgb, stamp)
            job.advance()
        job.require_a_frame()
