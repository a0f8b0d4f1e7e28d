"""TIFF files of any layout and depth, with all their tags."""

import struct
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Pixels, check_size
from uw_enhance_ros.media.photo import Metadata, Photo, TiffLayout
from uw_enhance_ros.media.photo_metadata import with_portable

Tag = ExifTags.Base
DIRECTORIES = (ExifTags.IFD.Exif.value, ExifTags.IFD.GPSInfo.value)
ICC, XMP, IPTC = 34675, 700, 33723
LONG = 4  # the type of a tag that holds an offset
# Tags of the pixels' layout, which the output states anew, and Photoshop's copies of the original.
LAYOUT_TAGS = {*range(254, 260), 262, 266, 273, *range(277, 285), 288, 289, 292, 293, 296, 317, 320}
LAYOUT_TAGS |= {*range(322, 326), 330, *range(332, 342), 347, 400, *range(512, 533), 34377, 37724, 40965}
# The tags of the main directory that EXIF shares with TIFF.
EXIF_TAGS = {Tag.ImageDescription, Tag.Make, Tag.Model, Tag.Orientation, Tag.Software, Tag.DateTime}
EXIF_TAGS |= {Tag.Artist, Tag.Copyright}


def single_channel_bits(path: Path) -> int:
    """The bits of a sample, or 0 for colour. Floating point counts as 32."""
    with TiffFile(path) as tiff:
        page = tiff.pages.first
        if page.samplesperpixel > 1 or page.photometric == PHOTOMETRIC.PALETTE:
            return 0
        return page.bitspersample if page.sampleformat == tifffile.SAMPLEFORMAT.UINT else 32


def read_tiff(content: bytes) -> Photo:
    with TiffFile(BytesIO(content)) as tiff:
        page = tiff.pages.first
        check_size(page.imagewidth, page.imagelength)
        others = [each.aspage() for each in tiff.pages[1:]] + [each.aspage() for each in page.pages or ()]
        if page.imagedepth > 1 or not all(each.is_reduced or each.is_mask for each in others):
            raise EnhanceError("holds several pictures; save them as separate files")
        if any(
            start + size > len(content)
            for start, size in zip(page.dataoffsets, page.databytecounts, strict=False)
        ):
            raise EnhanceError("is cut short")
        metadata = _read_metadata(tiff, page, others, content)
        photo = Photo.of(_samples(page), metadata, _stated_bits(page))
        for mask in others:  # as GDAL marks where a mosaic has no data
            if mask.is_mask and mask.shape == photo.rgb.shape[:2] and photo.alpha is None:
                photo.alpha = np.full_like(photo.rgb[..., 0], np.iinfo(photo.rgb.dtype).max)
                photo.alpha[mask.asarray() == 0] = 0
        return photo


def _samples(page: TiffPage) -> Pixels:
    if page.dtype is None or page.dtype.kind not in "ub" or page.bitspersample > 16:
        raise EnhanceError("holds floating-point, signed or 32-bit values, not a picture")
    if page.samplesperpixel > 4:
        raise EnhanceError(f"has {page.samplesperpixel} bands; export red, green and blue")
    samples, kind = page.asarray(), page.photometric
    if page.axes.startswith("S"):  # planar
        samples = np.moveaxis(samples, 0, -1)
    if kind == PHOTOMETRIC.PALETTE and page.colormap is not None:
        shift = 8 if page.colormap.max() > 255 else 0
        return (page.colormap.T >> shift).astype(np.uint8)[samples.astype(np.uint16)]
    if page.bitspersample < 8:
        samples = samples.astype(np.uint8) * np.uint8(255 // (2**page.bitspersample - 1))
    if kind == PHOTOMETRIC.MINISWHITE:
        return (2 ** max(page.bitspersample, 8) - 1 - samples).astype(samples.dtype)
    jpeg = page.compression in (tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG)  # decoded to RGB
    if kind in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB) or (kind == PHOTOMETRIC.YCBCR and jpeg):
        return samples
    mode = {PHOTOMETRIC.SEPARATED: "CMYK", PHOTOMETRIC.YCBCR: "YCbCr"}.get(PHOTOMETRIC(kind))
    if mode is None or samples.dtype != np.uint8:
        raise EnhanceError(f"holds {PHOTOMETRIC(kind).name} values; export it as RGB")
    return np.array(Image.frombytes(mode, samples.shape[1::-1], samples.tobytes()).convert("RGB"))


def _stated_bits(page: TiffPage) -> int:
    if 8 < page.bitspersample < 16:
        return page.bitspersample
    # Another value is one picture's own peak, or was written without thought.
    peak = int(np.max(page.tags.valueof(Tag.MaxSampleValue, 0)))
    return next((bits for bits in range(9, 16) if peak == 2**bits - 1), 0)


def _read_metadata(tiff: TiffFile, page: TiffPage, others: list[TiffPage], content: bytes) -> Metadata:
    dropped = LAYOUT_TAGS | {*DIRECTORIES} | ({ICC} if page.photometric == PHOTOMETRIC.SEPARATED else set())
    options: dict[str, object] = {"metadata": None, "software": False}
    if tiff.is_shaped and tiff.shaped_metadata:  # tifffile's own description, which states the layout
        dropped |= {Tag.ImageDescription}
        own = {key: value for key, value in tiff.shaped_metadata[0].items() if key not in ("shape", "axes")}
        options["metadata"] = own
    if page.is_tiled and not page.tilelength % 16 and not page.tilewidth % 16:
        options["tile"] = page.tilelength, page.tilewidth
    if page.compression != tifffile.COMPRESSION.NONE:
        options |= {"compression": "zlib", "predictor": True}
    if all(page.tags.valueof(tag, (0, 0))[1] for tag in (Tag.XResolution, Tag.YResolution)):
        resolution = page.tags.valueof(Tag.XResolution), page.tags.valueof(Tag.YResolution)
        options |= {"resolution": resolution, "resolutionunit": page.resolutionunit}
    if len(page.extrasamples) == 1 and page.samplesperpixel in (2, 4):
        options["extrasamples"] = page.extrasamples
    tags = {tag.code: tag for tag in page.tags if tag.code not in dropped}
    directories = {
        code: _directory(tiff, page.tags[code], content) for code in DIRECTORIES if code in page.tags
    }
    scales = [each.imagewidth / page.imagewidth for each in others if each.is_reduced and not each.is_mask]
    overviews = [scale for scale in scales if 0 < scale <= 1]
    layout = TiffLayout(
        tiff.byteorder, [tag.astuple() for tag in tags.values()], directories, options, overviews
    )

    exif = Image.Exif()
    exif.update({code: tags[code].value for code in EXIF_TAGS if code in tags})
    exif.update({code: dict(directory) for code, directory in directories.items()})
    info: dict[str, object] = {
        key: tags[code].astuple()[3] for key, code in (("icc_profile", ICC), ("xmp", XMP)) if code in tags
    }
    if page.resolutionunit == tifffile.RESUNIT.INCH and "resolution" in options:
        info["dpi"] = page.resolution
    metadata = Metadata("TIFF", int(page.tags.valueof(Tag.Orientation, 1)), tiff=layout)
    for code in tags.keys() - {*EXIF_TAGS, ICC, XMP}:
        metadata.names.add("IPTC" if code == IPTC else "GeoTIFF tags" if tiff.is_geotiff else "TIFF tags")
    return with_portable(metadata, info | {"exif": exif.tobytes() if exif else None})


def _directory(tiff: TiffFile, pointer: tifffile.TiffTag, content: bytes) -> ImageFileDirectory_v2:
    """tifffile reads such a directory, but only Pillow can write one."""
    stored = ImageFileDirectory_v2(content[: 16 if tiff.is_bigtiff else 8], group=pointer.code)
    file = BytesIO(content)
    file.seek(pointer.valueoffset)
    stored.load(file)
    directory = ImageFileDirectory_v2(prefix=content[:2], group=pointer.code)
    for code in stored.keys() - {ExifTags.IFD.Interop}:
        directory.tagtype[code], directory[code] = stored.tagtype[code], stored[code]
    return directory


def encode_tiff(samples: Pixels, layout: TiffLayout) -> bytes:
    file = BytesIO()
    colour = "rgb" if np.atleast_3d(samples).shape[2] > 2 else "minisblack"
    options: dict[str, Any] = {"photometric": colour, "planarconfig": "contig" if samples.ndim == 3 else None}
    options |= layout.options
    # tifffile refuses pointers to directories, so the tag number below each holds its place.
    places = [(code - 1, LONG, 1, 0, True) for code in layout.directories]
    with tifffile.TiffWriter(file, byteorder=layout.byte_order) as writer:
        writer.write(samples, extratags=[*layout.tags, *places], **options)
        options["metadata"] = None
        for scale in layout.overviews:
            size = [max(1, round(side * scale)) for side in samples.shape[1::-1]]
            reduced = cv2.resize(samples, size, interpolation=cv2.INTER_AREA)
            writer.write(reduced, subfiletype=1, **options)
    file.seek(0)
    with TiffFile(file) as written:
        offsets = {code: written.pages.first.tags[code - 1].offset for code in layout.directories}
    for code, directory in layout.directories.items():
        file.write(bytes(file.seek(0, 2) % 2))  # a directory starts on a word
        start = file.tell()
        file.write(directory.tobytes(start))
        file.seek(offsets[code])
        file.write(struct.pack(f"{layout.byte_order}HHII", code, LONG, 1, start))
    return file.getvalue()
