"""What a file's extension says that it holds."""

from pathlib import Path

#: With Pillow's names for them.
PICTURE_FORMATS = {
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".png": "PNG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
    ".bmp": "BMP",
    ".ppm": "PPM",
    ".pgm": "PPM",
}
#: What counts as a clip in a folder. Given by its own path, a video can have any name.
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".m2t", ".mxf"}
VIDEO_SUFFIXES |= {".mpg", ".mpeg", ".vob", ".wmv", ".asf", ".flv", ".3gp", ".dv", ".ogv", ".insv", ".360"}
VIDEO_SUFFIXES |= {".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"}

# FFmpeg opens many photos of these kinds, but gives one tile or a preview.
HEIF_SUFFIXES = {".heic", ".heif", ".hif", ".avif"}
HEIF_ADVICE = "HEIC and AVIF photos are not read; export them as JPEG or PNG, as libheif's heif-convert does"
RAW_SUFFIXES = {".dng", ".gpr", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".rw2", ".raf", ".pef", ".srw"}
RAW_ADVICE = "camera raw files are not read; develop them as 16-bit TIFF"


def is_image(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_FORMATS


def is_clip(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES
