"""Reading one picture file, with all its bits and its metadata."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import cast

import cv2
import imagecodecs
import numpy as np
from PIL import Image
from tifffile import TiffFileError

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels, check_size
from uw_enhance_ros.media import tiff
from uw_enhance_ros.media.kinds import PICTURE_FORMATS
from uw_enhance_ros.media.photo import Photo
from uw_enhance_ros.media.photo_metadata import MALFORMED, png_chunks, read_metadata

PILLOW_FORMATS = sorted(set(PICTURE_FORMATS.values()) - {"TIFF"})
UNREADABLE = (*MALFORMED, ArithmeticError, cv2.error, Image.DecompressionBombError)


def read_photo(path: Path) -> Photo:
    """16-bit samples come as they are stored. Raises EnhanceError, which names the file."""
    try:
        if path.exists() and not path.is_file():  # reading a pipe would never end
            raise EnhanceError("not a file")
        photo = decode_photo(path.read_bytes())
    except TiffFileError:
        raise EnhanceError(f"{path}: not a picture, or damaged") from None
    except UNREADABLE as error:
        raise EnhanceError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if not photo.stated_bits and "icc_profile" in photo.metadata.portable:
        photo.stated_bits = 16  # a profile describes the full range; a sensor's raw values have none
    return photo


def decode_photo(content: bytes) -> Photo:
    try:
        image = Image.open(BytesIO(content), formats=PILLOW_FORMATS)
    except Image.UnidentifiedImageError:
        return tiff.read_tiff(content)
    check_size(*image.size)
    if image.format != "MPO" and getattr(image, "n_frames", 1) > 1:  # MPO: a JPEG with its previews
        raise EnhanceError("holds several pictures; save them as separate files")
    if image.mode == "F":
        raise EnhanceError("holds floating-point values, not a picture")
    metadata = read_metadata(image, content)
    # Pillow keeps only the high byte of colour, which leaves a 12-bit sensor's picture black.
    layout = image.tile[0][3] if image.tile else None
    if image.format == "PNG" and ";16" in str(layout):
        samples = imagecodecs.png_decode(content)
        return Photo.of(samples, metadata, _png_bits(samples, content))
    if image.format == "PPM":
        peak = layout[-1] if isinstance(layout, tuple) and isinstance(layout[-1], int) else 0
        if image.mode.startswith("I") or peak > 255:
            samples, bits = _deep_pnm(content, peak if peak > 255 else 65535)
            return Photo.of(samples, metadata, bits)
    grey = Image.getmodebase(image.mode) == "L" and image.mode != "P"
    transparent = image.mode.endswith("A") or "transparency" in image.info
    return Photo.of(np.array(image.convert(("L" if grey else "RGB") + "A" * transparent)), metadata)


def _png_bits(samples: Pixels, content: bytes) -> int:
    """A PNG that states its significant bits should be scaled to 16, but not every camera's is."""
    bits = (dict(png_chunks(content)).get(b"sBIT") or b"\0")[0]
    if not 8 <= bits < 16:
        return 16 if bits == 16 else 0
    colour = np.atleast_3d(samples)[..., : 3 if samples.ndim == 3 and samples.shape[2] > 2 else 1]
    # Scaling leaves the lowest bits of dark samples all but empty.
    unscaled = colour.max() < 2**bits and (colour % 2 ** (16 - bits)).max() > 1
    return bits if unscaled else 16


def _deep_pnm(content: bytes, peak: int) -> tuple[Pixels, int]:
    samples = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise EnhanceError("is damaged or cut short")
    bits = peak.bit_length()
    rgb = np.atleast_3d(cv2.addWeighted(samples, (2**bits - 1) / peak, samples, 0, 0))[..., ::-1]
    return cast(Pixels, rgb), 0 if peak == 65535 else bits  # 65535 is written whatever the sensor


def single_channel_bits(path: Path) -> int:
    """From the header alone: the bits of a sample if the file has one channel, else 0."""
    with suppress(*UNREADABLE):  # the file is named when it is read
        if PICTURE_FORMATS[path.suffix.lower()] == "TIFF":
            return tiff.single_channel_bits(path)
        with Image.open(path, formats=PILLOW_FORMATS) as image:
            return {"L": 8, "I": 16, "I;16": 16, "I;16B": 16, "F": 32}.get(image.mode, 0)
    return 0
