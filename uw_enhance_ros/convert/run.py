"""Enhancing a recording of any kind into a new one."""

import sqlite3
from collections.abc import Callable

import av

from uw_enhance_ros.convert.bag import convert_bag, writes_folder
from uw_enhance_ros.convert.cameras import write_bag_frames, write_frames, write_video
from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.pictures import convert_folder, convert_picture
from uw_enhance_ros.convert.video import convert_video
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.kinds import PICTURE_FORMATS, is_image
from uw_enhance_ros.media.output import check_output
from uw_enhance_ros.media.sources import Kind, kind_of
from uw_enhance_ros.media.video import ENCODERS
from uw_enhance_ros.media.video_reader import is_playlist

Converter = Callable[[Job, Enhances], None]


def convert(job: Job, enhancer: Enhances) -> None:
    """Write `job.output`. What it lacks of the input is in `job.findings` afterwards.

    Raises EnhanceError, and writes nothing, if the job cannot be done or no frame can be read.
    """
    converter = check(job)
    try:
        converter(job, enhancer)
    except (OSError, sqlite3.Error, av.FFmpegError) as error:
        raise EnhanceError(f"{job.output} was not written: {error}") from error


def check(job: Job) -> Converter:
    """Refuse a job that cannot be done. It is quick, so it can run before a model is loaded."""
    kind = kind_of(job.source, job.topics)
    converter, folder = _choose(job, kind)
    if job.rate is not None and kind != "video" and (kind, converter) != ("folder", write_video):
        raise EnhanceError("--rate applies only to a bare video stream, or a folder written as a video")
    check_output(job.output, source=job.source, force=job.force, folder=folder, also=job.other_inputs)
    if kind == "video" and job.output.is_file() and is_playlist(job.source):
        raise EnhanceError(f"{job.output} may be one of the playlist's files; the input is never changed")
    return converter


def _choose(job: Job, kind: Kind) -> tuple[Converter, bool]:
    """The converter, and whether it writes a folder."""
    to_video = job.output.suffix.lower() in ENCODERS
    if job.frames or job.every:
        if kind not in ("video", "bag") or to_video or is_image(job.output):
            raise EnhanceError("--frames and --every write a video or a bag as a folder of pictures")
        return write_bag_frames if kind == "bag" else write_frames, True
    if kind == "picture":
        if not is_image(job.output):
            raise EnhanceError(f"the output of a picture must end in one of {', '.join(PICTURE_FORMATS)}")
        return convert_picture, False
    if to_video:
        return convert_video if kind == "video" else write_video, False
    if kind == "video":  # as any unknown file is taken to be
        if job.output.suffix and not job.output.is_dir():
            raise EnhanceError(
                f"{job.source} is not a picture of a kind that is read ({', '.join(PICTURE_FORMATS)}); "
                f"the output of a video must be a folder or end in one of {', '.join(ENCODERS)}"
            )
        return write_frames, True
    if is_image(job.output):
        raise EnhanceError(f"the output of a {kind} must be a {kind} or a video, not one picture")
    if kind == "folder":
        return convert_folder, True
    return convert_bag, writes_folder(job, Bag(job.source, job.findings))
