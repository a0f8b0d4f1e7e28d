"""Taking a picture's metadata from its file block by block, and bringing its thumbnails up to date."""

import re
import struct
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

from PIL import ExifTags, Image, ImageFile, PngImagePlugin

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.photo import Metadata

EXIF_MARK = b"Exif\0\0"
PORTABLE = {"exif": "EXIF", "xmp": "XMP", "icc_profile": "the colour profile", "dpi": "the resolution"}
PREVIEWS = "previews and other data behind the picture"
MALFORMED = (OSError, ValueError, TypeError, SyntaxError, LookupError, RuntimeError, struct.error)

JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
JPEG_MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
JPEG_ICC = b"ICC_PROFILE\0"
JPEG_LAYOUT = (b"JFIF\0", b"JFXX\0", b"Adobe\0", b"MPF\0")  # segments that describe the old file's encoding
PHOTOSHOP_THUMBNAIL, PHOTOSHOP_THUMBNAIL_HEADER = 0x040C, 28
PNG_SIGNATURE_BYTES = 8
PNG_LAYOUT = (b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"bKGD", b"hIST", b"sBIT", b"sPLT", b"iDOT")
PNG_XMP = "XML:com.adobe.xmp"
THUMBNAIL_SIDE = 160


def read_metadata(image: ImageFile.ImageFile, content: bytes) -> Metadata:
    """Of any format but TIFF. `content` is the file that `image` was opened from."""
    metadata = Metadata("JPEG" if image.format == "MPO" else image.format or "")
    info = {"xmp": image.info.get(PNG_XMP, "").encode()} | image.info
    if metadata.format == "JPEG":
        _read_jpeg_segments(image, content, metadata)
        info["xmp"] = next(
            (data[len(JPEG_XMP) :] for _, data in metadata.blocks if data.startswith(JPEG_XMP)), b""
        )
    elif metadata.format == "PNG":
        metadata.blocks = [chunk for chunk in png_chunks(content) if chunk[0] not in PNG_LAYOUT]
        info = {"exif": dict(metadata.blocks).get(b"eXIf")} | info  # it may follow the pixels
        texts = [data for name, data in metadata.blocks if name in (b"tEXt", b"zTXt", b"iTXt")]
        if any(not text.startswith(PNG_XMP.encode()) for text in texts):
            metadata.names.add("text")
    elif metadata.format == "PPM":
        metadata.blocks = [(b"#", text) for text in re.findall(rb"#([^\r\n]*)", content[: image.tile[0][2]])]
        metadata.names |= {"comments"} if metadata.blocks else set()
    if image.mode == "CMYK":  # the profile describes inks, and the result is RGB
        info["icc_profile"] = None
        metadata.blocks = [block for block in metadata.blocks if not block[1].startswith(JPEG_ICC)]
    return with_portable(metadata, {key: info.get(key) for key in PORTABLE})


def with_portable(metadata: Metadata, info: dict[str, object]) -> Metadata:
    """Adds what Pillow's `info` would hold."""
    metadata.portable = {key: info[key] for key in PORTABLE if info.get(key)}
    metadata.names |= {PORTABLE[key] for key in metadata.portable if key != "dpi"}
    if isinstance(block := info.get("exif"), bytes) and block:
        block = block.removeprefix(EXIF_MARK)
        metadata.portable["exif"] = EXIF_MARK + block
        with suppress(*MALFORMED):  # damaged EXIF is copied all the same
            exif = Image.Exif()
            exif.load(block)
            metadata.orientation = exif.get(ExifTags.Base.Orientation, 1)
            place = exif.get_ifd(ExifTags.IFD.IFD1)
            start, length = place[ExifTags.Base.JpegIFOffset], place[ExifTags.Base.JpegIFByteCount]
            metadata.thumbnails.append(block[start : start + length])
    return metadata


def _read_jpeg_segments(image: Image.Image, content: bytes, metadata: Metadata) -> None:
    for name, data in getattr(image, "applist", ()):
        if data.startswith(JPEG_LAYOUT):
            continue
        metadata.blocks.append((bytes([0xFF, 0xFE if name == "COM" else 0xE0 + int(name[3:])]), data))
        if data.startswith(JPEG_MORE_XMP):
            metadata.names.add("the XMP beyond 64 kB")
        elif not data.startswith((EXIF_MARK, JPEG_XMP, JPEG_ICC)):
            metadata.names.add({"COM": "comments", "APP13": "IPTC"}.get(name, "the maker's blocks"))
    if resource := image.info.get("photoshop", {}).get(PHOTOSHOP_THUMBNAIL):
        metadata.thumbnails.append(resource[PHOTOSHOP_THUMBNAIL_HEADER:])
    if image.format == "MPO" or not content.rstrip(b"\0\xff").endswith(b"\xff\xd9"):
        metadata.names.add(PREVIEWS)


def png_chunks(content: bytes) -> list[tuple[bytes, bytes]]:
    file = BytesIO(content)
    file.seek(PNG_SIGNATURE_BYTES)
    chunks, stream = [], PngImagePlugin.ChunkStream(file)
    with suppress(struct.error, SyntaxError):  # the pixels may be whole though the end is missing
        while (found := stream.read())[0] != b"IEND":
            chunks.append((found[0], file.read(found[2])))
            file.read(4)  # the checksum
    return chunks


def with_new_thumbnails(metadata: Metadata, rgb: Frame) -> Metadata:
    """Each takes the place of the old one, so that nothing moves: makers' notes hold absolute offsets."""
    for old in filter(None, metadata.thumbnails):
        new = _thumbnail(rgb, old)
        metadata = replace(
            metadata,
            blocks=[(marker, data.replace(old, new)) for marker, data in metadata.blocks],
            portable={
                key: value.replace(old, new) if isinstance(value, bytes) else value
                for key, value in metadata.portable.items()
            },
        )
    return metadata


def _thumbnail(rgb: Frame, old: bytes) -> bytes:
    side = THUMBNAIL_SIDE
    with suppress(*MALFORMED, Image.DecompressionBombError):
        side = max(Image.open(BytesIO(old), formats=["JPEG"]).size)
    image = Image.fromarray(rgb)
    while side:
        image.thumbnail((side, side))
        for quality in (85, 70, 50, 30, 15):
            image.save(content := BytesIO(), "JPEG", quality=quality, optimize=True)
            if content.tell() <= len(old):
                return content.getvalue().ljust(len(old), b"\0")
        side //= 2
    return old  # too short to have been a picture
