"""Writes a paired marine-snow set from any folder of pictures."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np
from PIL import Image
from rich.progress import track

from training.degrade import degrade
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.images import list_images, read_rgb
from uw_enhance_ros.media.output import staged

KINDS: dict[str, dict[str, float]] = {
    "msrb1": {"msrb1": 1},
    "msrb2": {"msrb2": 1},
    "spots": {"spots": 1},
    "real": {"real_snow": 1, "jpeg": 1},
    "dim": {"dim_snow": 1, "jpeg": 1},
    "falling": {"falling_snow": 1},
}


def write_snow_set(
    source: Path, out: Path, *, kind: str, seed: int, side: int | None, grey: bool, force: bool
) -> int:
    """Write `input/` and `target/` as PNG, whole or not at all. Returns the number of pairs."""
    if kind not in KINDS:
        raise EnhanceError(f"unknown kind of snow {kind!r}: choose from {', '.join(KINDS)}")
    paths = list_images(source)
    if not paths:
        raise EnhanceError(f"{source} holds no pictures")
    steps = KINDS[kind] | {"grey": grey}
    with staged(out, source=source, force=force, folder=True) as draft:
        for index, path in enumerate(track(paths, "Adding snow", transient=True)):
            clear = read_rgb(path)
            if side:
                method = cv2.INTER_AREA if max(clear.shape) > side else cv2.INTER_CUBIC
                clear = cast(Frame, cv2.resize(clear, (side, side), interpolation=method))
            pair = degrade(clear, clear, steps, np.random.default_rng([seed, index]))
            for folder, rgb in zip(("input", "target"), pair, strict=True):
                # The old extension stays in the name, so that a.jpg and a.png do not collide.
                written = draft / folder / f"{path.relative_to(source)}.png"
                written.parent.mkdir(parents=True, exist_ok=True)
                Image.fromarray(rgb).save(written, compress_level=1)
    return len(paths)
