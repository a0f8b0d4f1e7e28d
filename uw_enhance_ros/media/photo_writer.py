"""Writing one picture file, with as much of its depth and metadata as the format holds."""

import struct
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import cv2
import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels, to_bytes
from uw_enhance_ros.media.kinds import PICTURE_FORMATS
from uw_enhance_ros.media.photo import Metadata, Photo, oriented
from uw_enhance_ros.media.photo_metadata import JPEG_XMP, PNG_XMP, PREVIEWS, with_new_thumbnails
from uw_enhance_ros.media.photo_reader import UNREADABLE, decode_photo
from uw_enhance_ros.media.tiff import XMP, encode_tiff

QUALITY = 95
PNG_LEVEL = 3  # higher levels cost much time for little
PNG_HEADER_BYTES = 33  # the signature and IHDR
FORMATS_WITH_ALPHA = {"PNG", "TIFF", "WEBP"}
DEEP_FORMATS = {"PNG", "TIFF", "PPM"}


def write_photo(path: Path, photo: Photo) -> list[str]:
    """Write in the format that the extension names. Returns what the file lacks of the photo."""
    kind = PICTURE_FORMATS[path.suffix.lower()]
    lost = []
    samples = cast(Pixels, cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2GRAY)) if photo.grey else photo.rgb
    if photo.alpha is not None and kind in FORMATS_WITH_ALPHA:
        samples = cast(Pixels, np.dstack([samples, photo.alpha]))
    elif photo.alpha is not None:
        lost.append("transparency")
    if samples.dtype != np.uint8 and kind not in DEEP_FORMATS:
        samples = to_bytes(samples)
        lost.append("the bits beyond 8")
    try:
        metadata = photo.metadata
        if metadata.thumbnails:
            metadata = with_new_thumbnails(metadata, to_bytes(photo.rgb))
        if metadata.format != kind:
            metadata = _translated(metadata, kind)
        if metadata.orientation != photo.metadata.orientation:  # the format has no tag for it
            samples = oriented(samples, photo.metadata.orientation)
        content = _encode(samples, kind, metadata)
    except UNREADABLE as error:
        raise EnhanceError(f"{path.name} cannot be saved as {kind}: {error}") from error
    # Given a file, Pillow takes a write that a full disk cut short for a success.
    path.write_bytes(content)
    return lost + sorted(photo.metadata.names - (metadata.names - {PREVIEWS}))


def _translated(metadata: Metadata, kind: str) -> Metadata:
    """What is left of the metadata once Pillow has written it into a tiny file of another format."""
    options: dict[str, Any] = dict(metadata.portable)
    if xmp := options.get("xmp"):
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_itxt(PNG_XMP, xmp.decode(errors="replace"))
        options["extra"] = _jpeg_segments([(b"\xff\xe1", JPEG_XMP + xmp)]) if kind == "JPEG" else b""
    if kind == "JPEG":
        options.pop("xmp", None)  # only the newest Pillow would write it
    if kind == "TIFF" and xmp:
        exif = Image.Exif()
        exif.load(options.get("exif", b""))
        exif[XMP] = xmp
        options["exif"] = exif.tobytes()
    Image.new("RGB", (1, 1)).save(tiny := BytesIO(), kind, **options)
    return decode_photo(tiny.getvalue()).metadata


def _jpeg_segments(blocks: list[tuple[bytes, bytes]]) -> bytes:
    return b"".join(marker + struct.pack(">H", len(data) + 2) + data for marker, data in blocks)


def _encode(samples: Pixels, kind: str, metadata: Metadata) -> bytes:
    if metadata.tiff:
        return encode_tiff(samples, metadata.tiff)
    file = BytesIO()
    if kind == "PNG":
        plain = imagecodecs.png_encode(samples, level=PNG_LEVEL)
        for name, data in metadata.blocks:
            PngImagePlugin.putchunk(file, name, data)
        return bytes(plain[:PNG_HEADER_BYTES] + file.getvalue() + plain[PNG_HEADER_BYTES:])
    if kind == "PPM":
        plain = cv2.imencode(".pnm", samples if samples.ndim == 2 else samples[..., ::-1])[1].tobytes()
        return plain.replace(b"\n", b"\n" + b"".join(b"#%b\n" % text for _, text in metadata.blocks), 1)
    options: dict[str, Any] = metadata.portable
    if kind == "JPEG":
        options = {
            "extra": _jpeg_segments(metadata.blocks),
            "dpi": options.get("dpi", (0, 0)),
            "subsampling": 0,
        }
    Image.fromarray(samples).save(file, kind, quality=QUALITY, **options)
    return file.getvalue()
