"""Enhancing a picture, or a folder tree with its pictures, clips and other files."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av

from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.convert.sidecars import staged_with_sidecars
from uw_enhance_ros.convert.video import transcode
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels
from uw_enhance_ros.media.files import name_some
from uw_enhance_ros.media.images import PhotoSet, no_pictures, sort_out
from uw_enhance_ros.media.kinds import is_clip, is_image
from uw_enhance_ros.media.output_guard import Inputs
from uw_enhance_ros.media.photo import Photo, oriented
from uw_enhance_ros.media.photo_writer import write_photo
from uw_enhance_ros.media.video import ENCODERS
from uw_enhance_ros.media.video_reader import holds_only_depth

BAG_SUFFIXES = (".bag", ".mcap", ".db3")


def convert_picture(job: Job, enhancer: Enhances) -> None:
    job.expect(1)
    photo = PhotoSet([job.source], job.findings, bit_depth=job.bit_depth).read(job.source)
    with staged_with_sidecars(job) as draft:
        _write(draft, _enhance(photo, job, enhancer), job)


def _enhance(photo: Photo, job: Job, enhancer: Enhances) -> Photo:
    turn = photo.metadata.orientation

    def composed(before: Pixels, after: Pixels) -> Pixels:
        """Left and right are as a viewer shows them."""
        return oriented(job.compose(oriented(before, turn), oriented(after, turn)), turn, back=True)

    rgb = enhancer(photo.rgb)
    if not job.side_by_side:
        return replace(photo, rgb=rgb)
    alpha = None if photo.alpha is None else composed(photo.alpha, photo.alpha)
    return replace(photo, rgb=composed(photo.rgb, rgb), alpha=alpha)


def _write(path: Path, photo: Photo, job: Job) -> None:
    if lost := write_photo(path, photo):
        job.findings.note(f"left out of the {path.suffix} output: {', '.join(lost)}")
    job.advance()


def convert_folder(job: Job, enhancer: Enhances) -> None:
    pictures, others = sort_out(job.source, job.findings)
    clips = [path for path in others if is_clip(path) and path.is_file()]
    clips = [path for path in clips if not holds_only_depth(path, str(path.relative_to(job.source)))]
    if not pictures and not clips:
        raise no_pictures(job.source, others, job.findings)
    names = {path: path.relative_to(job.source) for path in (*pictures, *others)}
    _rename_clips(clips, names)
    Inputs([job.source, *job.other_inputs]).refuse_writing(job.output / name for name in names.values())
    job.expect(len(pictures))

    with job.staged(folder=True) as draft:

        def place(path: Path) -> Path:
            (draft / names[path]).parent.mkdir(parents=True, exist_ok=True)
            return draft / names[path]

        with overlapped(_read(pictures, job), lambda item: _try_enhance(*item, job, enhancer)) as results:
            for path, photo in filter(None, results):
                try:
                    _write(place(path), photo, job)
                except EnhanceError as error:
                    job.findings.problem(str(error))
        stems = {path.with_suffix("") for path in set(others) - set(clips)}
        for path in clips:
            _convert_clip(path, place(path), job, enhancer, has_sidecars=path.with_suffix("") in stems)
        job.require_a_frame()
        rest = set(others) - set(clips)
        copied = [
            path for path in others if path in rest and _copy(path, place(path), job) and not is_image(path)
        ]
        if copied:
            job.findings.note(f"copied unchanged: {name_some(copied, job.source, 3)}")


def _rename_clips(clips: list[Path], names: dict[Path, Path]) -> None:
    """A clip whose container is not written becomes Matroska, which holds any sound."""
    taken = {str(name).casefold() for name in names.values()}
    for clip in clips:
        if clip.suffix.lower() not in ENCODERS:
            name = names[clip].with_suffix(".mkv")
            while str(name).casefold() in taken:
                name = name.with_suffix(f"{clip.suffix}.mkv")
            names[clip] = name
            taken.add(str(name).casefold())


def _read(paths: list[Path], job: Job) -> Iterator[tuple[Path, Photo]]:
    photos = PhotoSet(paths, job.findings, bit_depth=job.bit_depth)
    for path in paths:
        try:
            yield path, photos.read(path)
        except EnhanceError as error:
            job.findings.problem(str(error))


def _try_enhance(path: Path, photo: Photo, job: Job, enhancer: Enhances) -> tuple[Path, Photo] | None:
    try:
        return path, _enhance(photo, job, enhancer)
    except EnhanceError as error:  # as when the mask does not fit
        job.findings.problem(f"{path}: {error}")
        return None


def _convert_clip(path: Path, draft: Path, job: Job, enhancer: Enhances, *, has_sidecars: bool) -> None:
    """A clip that fails does not end the batch, but a full disk does."""
    done = job.done
    try:
        transcode(path, draft, job, enhancer, has_sidecars=has_sidecars)
    except OSError:
        raise
    except (EnhanceError, av.FFmpegError) as error:
        draft.unlink(missing_ok=True)
        job.done = done
        job.findings.problem(str(error) if str(path) in str(error) else f"{path}: {error}")


def _copy(path: Path, place: Path, job: Job) -> bool:
    if any(suffix.lower() in BAG_SUFFIXES for suffix in path.suffixes[-2:]):
        job.findings.problem(f"{path}: left out, since a bag is enhanced only when given by its own path")
    elif not path.is_file() or not os.access(path, os.R_OK):
        job.findings.problem(f"{path}: not a readable file")
    else:
        shutil.copyfile(path, place)
        return True
    return False
