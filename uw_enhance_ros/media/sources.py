"""Telling what kind of recording a path holds, and opening it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag, is_bag
from uw_enhance_ros.media.bags.reading import open_bag_cameras
from uw_enhance_ros.media.camera import Camera, Findings
from uw_enhance_ros.media.images import find_pictures, picture_camera
from uw_enhance_ros.media.kinds import HEIF_ADVICE, HEIF_SUFFIXES, RAW_ADVICE, RAW_SUFFIXES, is_image
from uw_enhance_ros.media.video_camera import open_video

Kind = Literal["picture", "folder", "video", "bag"]


def kind_of(path: Path, topics: Sequence[str] = ()) -> Kind:
    if not path.exists():
        raise EnhanceError(f"{path} does not exist")
    if is_bag(path):
        return "bag"
    if topics:
        raise EnhanceError(f"{path} is not a bag, so it has no topics to choose from")
    if path.is_dir():
        return "folder"
    for suffixes, advice in (HEIF_SUFFIXES, HEIF_ADVICE), (RAW_SUFFIXES, RAW_ADVICE):
        if path.suffix.lower() in suffixes:
            raise EnhanceError(f"{path}: {advice}")
    return "picture" if is_image(path) else "video"


def open_cameras(
    path: Path | str,
    topics: Sequence[str] = (),
    *,
    bit_depth: int = 0,
    deep: bool = False,
    stored_rows: bool = False,
    rate: float | None = None,
) -> list[Camera]:
    """One camera for a picture or a folder, each track of a video, and each camera or topic of a bag.

    `bit_depth` is how many bits of 16-bit samples the sensor fills; 0 finds out. With `deep`, frames of
    over 8 bits come as uint16 over its full range. With `stored_rows`, photos are not turned upright.
    `rate` is the frames a second of a bare video stream. The cameras share one `Findings`.
    Raises EnhanceError if the path holds no camera.
    """
    path, findings = Path(path), Findings()
    kind = kind_of(path, topics)
    if kind == "bag":
        return open_bag_cameras(Bag(path, findings), topics, bit_depth=bit_depth, deep=deep)
    if kind == "video":
        return open_video(path, findings, deep=deep, rate=rate)
    paths = find_pictures(path, findings) if kind == "folder" else [path]
    return [picture_camera(path, paths, findings, bit_depth, deep=deep, stored_rows=stored_rows)]
