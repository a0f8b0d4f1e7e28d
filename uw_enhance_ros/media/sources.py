"""Telling what kind of recording a path holds, and opening it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag, is_bag
from uw_enhance_ros.media.bags.reading import open_bag_cameras
from uw_enhance_ros.media.camera import Camera, Findings
from uw_enhance_ros.media.images import is_image, open_pictures
from uw_enhance_ros.media.video_reader import open_video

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
    return "picture" if is_image(path) else "video"


def open_cameras(path: Path | str, topics: Sequence[str] = (), *, bit_depth: int = 0) -> list[Camera]:
    """One camera for a picture, a folder or a video. For a bag, one for each camera or each of `topics`.

    The cameras share one `Findings`.
    """
    path, findings = Path(path), Findings()
    kind = kind_of(path, topics)
    if kind == "bag":
        return open_bag_cameras(Bag(path, findings), topics, bit_depth=bit_depth)
    return [open_video(path, findings) if kind == "video" else open_pictures(path, findings, bit_depth)]
