"""Folders of pictures: which files are a camera's, and one bit depth for each folder."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame, to_bytes
from uw_enhance_ros.media.camera import Camera, Findings, Shot, Wanted
from uw_enhance_ros.media.files import name_some, visible_files
from uw_enhance_ros.media.kinds import HEIF_ADVICE, HEIF_SUFFIXES, PICTURE_FORMATS, is_image
from uw_enhance_ros.media.photo import Photo, oriented
from uw_enhance_ros.media.photo_reader import read_photo, single_channel_bits
from uw_enhance_ros.media.photo_writer import DEEP_FORMATS
from uw_enhance_ros.messages import BitDepth, named_as_depth

# A name that can only mean a map. "depth_30m" may as well be where a mono camera was.
DEPTH_MAPS = re.compile(r"(depths?|disparity)[ _-]?(maps?|images?)?$", re.IGNORECASE)


def list_images(folder: Path | str) -> list[Path]:
    """The pictures in a folder tree, in natural order."""
    return [path for path in visible_files(Path(folder), Findings()) if is_image(path)]


def read_rgb(path: Path | str) -> Frame:
    """One picture, upright and in 8 bits. Raises EnhanceError if it cannot be read."""
    photo = PhotoSet([Path(path)], Findings()).read(Path(path))
    return oriented(to_bytes(photo.rgb), photo.metadata.orientation)


def holds_depth(path: Path, folder: Path) -> bool:
    """Whether a picture file in this tree holds distances: by its numbers, or by one channel and its name."""
    name = path.relative_to(folder).with_suffix("")
    surely = any(DEPTH_MAPS.search(part) for part in (folder.resolve().name, *name.parts))
    perhaps = surely or named_as_depth(str(name))
    if not path.is_file() or not (perhaps or PICTURE_FORMATS[path.suffix.lower()] == "TIFF"):
        return False
    return single_channel_bits(path) > (0 if surely else 8 if perhaps else 16)


class PhotoSet:
    """Reads pictures, with 16-bit ones scaled to their full range.

    The bits that the sensor fills are `bit_depth`, or else what a file states, or else one estimate for
    all of `paths` in its folder.
    """

    def __init__(self, paths: Sequence[Path], findings: Findings, *, bit_depth: int = 0) -> None:
        self._findings, self._bit_depth = findings, bit_depth
        self._estimates: dict[Path, BitDepth] = {}
        self._folders: dict[Path, list[Path]] = defaultdict(list)
        for path in paths:
            self._folders[path.parent].append(path)

    def read(self, path: Path) -> Photo:
        photo = read_photo(path)
        if photo.rgb.dtype == np.uint8:
            return photo
        bits = self._bit_depth or photo.stated_bits
        depth = BitDepth(bits) if bits else self._estimate(path, photo)
        if not self._bit_depth:
            place = path if len(self._folders[path.parent]) == 1 else path.parent
            reason = "as stated" if bits else "judging by the values"
            self._findings.note(
                f"{place}: {depth.bits} of 16 bits are in use, {reason}; --bit-depth overrides"
            )
        return replace(photo, rgb=depth.to_16_bits(photo.rgb))

    def _estimate(self, path: Path, photo: Photo) -> BitDepth:
        if path.parent not in self._estimates:
            depth = BitDepth()
            depth.observe(photo.rgb)
            for other in self._folders[path.parent]:
                if (
                    other != path
                    and not depth.settled
                    and PICTURE_FORMATS[other.suffix.lower()] in DEEP_FORMATS
                ):
                    with suppress(EnhanceError):  # named when its turn comes
                        sibling = read_photo(other)
                        if sibling.rgb.dtype != np.uint8 and not sibling.stated_bits:
                            depth.observe(sibling.rgb)
            self._estimates[path.parent] = depth
        return self._estimates[path.parent]


def picture_camera(
    source: Path,
    paths: Sequence[Path],
    findings: Findings,
    bit_depth: int = 0,
    *,
    deep: bool = False,
    stored_rows: bool = False,
) -> Camera:
    """These pictures of a folder, or the one that `source` names, as frames one second apart."""
    folder = source if source.is_dir() else source.parent
    photos = PhotoSet(paths, findings, bit_depth=bit_depth)

    def read(wanted: Wanted) -> Iterator[Shot]:
        for index, path in enumerate(paths):
            if not wanted(index):
                continue
            try:
                photo = photos.read(path)
            except EnhanceError as error:
                if path == source:
                    raise
                findings.problem(str(error))
            else:
                rgb = photo.rgb if deep else to_bytes(photo.rgb)
                rgb = rgb if stored_rows else oriented(rgb, photo.metadata.orientation)
                yield Shot(cast(Frame, rgb), float(index), path.relative_to(folder).as_posix(), index)

    return Camera(source.resolve().name, len(paths), None, read, findings)


def sort_out(folder: Path, findings: Findings) -> tuple[list[Path], list[Path]]:
    """A tree's pictures, and its other files, among them depth maps. Photos that are not read are neither."""
    pictures, others, depth, unread = (list[Path]() for _ in range(4))
    for path in visible_files(folder, findings):
        if path.suffix.lower() in HEIF_SUFFIXES:
            unread.append(path)
        elif not is_image(path):
            others.append(path)
        else:
            (depth if holds_depth(path, folder) else pictures).append(path)
    if unread:
        findings.problem(f"{name_some(unread, folder)}: {HEIF_ADVICE}")
    if depth:
        findings.note(f"left alone, as depth: {name_some(depth, folder, 3)}")
    return pictures, others + depth


def no_pictures(folder: Path, others: list[Path], findings: Findings) -> EnhanceError:
    said = [f"{folder} holds no pictures ({', '.join(PICTURE_FORMATS)})", *findings.problems, *findings.notes]
    if files := [path for path in others if not is_image(path)]:
        said.append(f"it holds {name_some(files, folder, 3)}. Give a video or a bag by its own path")
    return EnhanceError("; ".join(said))


def find_pictures(folder: Path, findings: Findings) -> list[Path]:
    """A tree's pictures. Says what it left out, and refuses a tree without any."""
    pictures, others = sort_out(folder, findings)
    if not pictures:
        raise no_pictures(folder, others, findings)
    if files := [path for path in others if not is_image(path)]:
        findings.note(f"left out, as not pictures: {name_some(files, folder, 3)}")
    return pictures
