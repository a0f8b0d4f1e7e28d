"""What a picture file holds. A `Frame` is only its colours."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

import numpy as np
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from uw_enhance_ros.frames import AnyFrame, Pixels

# For each EXIF orientation: whether rows become columns, and then the directions down and across.
ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class TiffLayout(NamedTuple):
    """What a TIFF has beside its pixels, in tifffile's terms."""

    byte_order: Literal["<", ">"]
    tags: list[tuple[int | str, int | str, int | None, object, bool]]
    directories: dict[int, ImageFileDirectory_v2]  # EXIF and GPS, by the tag that points at each
    options: dict[str, object]  # of `TiffWriter.write`
    overviews: list[float]  # the scale of each reduced copy


@dataclass
class Metadata:
    """All that a file of `format` says about its picture."""

    format: str
    orientation: int = 1
    #: What other formats can hold too, as the options of Pillow's `save`.
    portable: dict[str, object] = field(default_factory=dict)
    #: JPEG segments, PNG chunks or PNM comments, each with its marker, as they stand in the file.
    blocks: list[tuple[bytes, bytes]] = field(default_factory=list)
    tiff: TiffLayout | None = None
    #: The small JPEGs within the above.
    thumbnails: list[bytes] = field(default_factory=list)
    #: The kinds of metadata that are there, in a user's words.
    names: set[str] = field(default_factory=set)


@dataclass
class Photo:
    """A picture file's content, in the rows that it is stored in."""

    rgb: Pixels
    grey: bool = False
    alpha: Pixels | None = None
    #: How many bits of 16-bit samples are filled, or 0 where the file does not say.
    stated_bits: int = 0
    metadata: Metadata = field(default_factory=lambda: Metadata(""))

    @classmethod
    def of(cls, samples: Pixels, metadata: Metadata, stated_bits: int = 0) -> "Photo":
        """From grey or RGB samples, either of which may have alpha as a last channel."""
        channels = np.atleast_3d(samples)
        grey = channels.shape[2] < 3
        rgb = channels[..., :1].repeat(3, 2) if grey else np.ascontiguousarray(channels[..., :3])
        alpha = None if channels.shape[2] % 2 else cast(Pixels, channels[..., -1])
        return cls(cast(Pixels, rgb), grey, alpha, stated_bits, metadata)


def oriented(pixels: AnyFrame, orientation: int, *, back: bool = False) -> AnyFrame:
    """Stored rows as a viewer shows them, or with `back` the reverse."""
    if orientation not in ORIENTATIONS:
        return pixels
    swap, down, across = ORIENTATIONS[orientation]
    if swap and back:
        down, across = across, down
    return cast(AnyFrame, np.ascontiguousarray((pixels.swapaxes(0, 1) if swap else pixels)[::down, ::across]))
