"""What a video says about itself: timecode, chapters, 360 and other tags."""

import re
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer

from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.media.video_reader import VideoReader, is_cover

# Tags that describe the old file's encoding, and not the recording.
ENCODING_TAGS = re.compile(
    "major_brand|minor_version|compatible_brands|encoder|vendor_id|duration|bps|number_of_|_statistics"
)


def is_spherical(frame: av.VideoFrame) -> bool:
    return any(frame.side_data.get(kind) is not None for kind in ("SPHERICAL", "STEREO3D"))


def _recording_tags(tags: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in tags.items() if not ENCODING_TAGS.match(key.lower())}


def copy_tags(reader: VideoReader, output: OutputContainer) -> None:
    """Call it while the output has only the picture tracks."""
    output.metadata.update(_recording_tags(reader.container.metadata))
    if any("." in key for key in output.metadata):  # a phone's, such as com.apple.quicktime.location.ISO6709
        output.container_options["movflags"] = "use_metadata_tags"
    for track, stream in zip(reader.tracks, output.streams, strict=True):
        stream.metadata.update(_recording_tags(track.stream.metadata))
    if timecode := _timecode(reader):
        output.metadata["timecode"] = timecode
    chapters = reader.container.chapters()
    for chapter in chapters:
        shift = round(reader.origin / (chapter["time_base"] or Fraction(1)))
        chapter["start"], chapter["end"] = max(chapter["start"] - shift, 0), max(chapter["end"] - shift, 0)
    output.set_chapters(chapters)


def _timecode(reader: VideoReader) -> str:
    places = (reader.container.metadata, *(stream.metadata for stream in reader.container.streams))
    return next((value for tags in places for key, value in tags.items() if key.lower() == "timecode"), "")


def _traits(reader: VideoReader) -> set[str]:
    first = reader.tracks[0].first
    found = {
        "the timecode": _timecode(reader),
        "the 360 or 3D tag": is_spherical(first),
        "the field order": first.interlaced_frame,
        "the chapters": reader.container.chapters(),
        "the cover picture": any(map(is_cover, reader.container.streams.video)),
    }
    return {name for name, present in found.items() if present}


def _tag_names(reader: VideoReader) -> set[str]:
    tags = _recording_tags(reader.container.metadata)
    return {key.lower().removesuffix("-eng") for key in tags} - {"timecode"}


def name_lost_tags(reader: VideoReader, written: Path) -> None:
    """Read the output back, since containers drop what they have no place for without a word."""
    with closing(VideoReader(written, Findings())) as result:
        lost = sorted(_traits(reader) - _traits(result))
        if tags := sorted(_tag_names(reader) - _tag_names(result)):
            lost.append(f"the tag(s) {', '.join(tags)}")
    if lost:
        reader.findings.note(f"{reader.path}: left out {', '.join(lost)}")
