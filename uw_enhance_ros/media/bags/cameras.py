"""Choosing the cameras among a bag's topics, and naming whatever is passed over."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.serialization import CAMERA_INFO, CAMERA_TYPES, IMAGE, type_of
from uw_enhance_ros.media.bags.storage import Topic
from uw_enhance_ros.media.bags.tracks import Contents, Track
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.messages import base_topic, camera_info_topic, named_as_depth

# The names that drivers and image_proc give to one camera's picture, least processed first.
VARIANTS = (
    "image_raw",
    "image",
    "image_color",
    "image_rect_color",
    "image_rect_raw",
    "image_rect",
    "image_mono",
)
NEARLY_ALL = 0.9  # of a camera's frames; a topic with fewer is a throttled preview
_TRANSPORTS = ("ffmpeg", "foxglove", "theora", "zstd")  # image_transport's, beside compressed
_CODECS = ("h264", "h265", "hevc")
# Of the types that are not read: those that are surely a camera, and those that may be.
_CAMERA_TYPE = re.compile(r"theora|\b(Image|RawImage|CompressedImage|CompressedVideo|FFMPEGPacket)$")
_CAMERA_LIKE_TYPE = re.compile(r"(Image|Video|H26[45]|FFMPEG)(?!Marker|Annotation)\w*$|RGBD", re.IGNORECASE)


class CameraTopics(NamedTuple):
    images: Track
    info: Track | None


def image_topic(name: str) -> str:
    """The name without its transport: /cam/image_raw for /cam/image_raw/ffmpeg or /cam/image_raw/h264."""
    parent, _, leaf = name.rpartition("/")
    is_transport = leaf in _TRANSPORTS or (leaf in _CODECS and parent.rpartition("/")[2] in VARIANTS)
    return parent if parent and is_transport else base_topic(name)


def choose_cameras(bag: Bag, contents: Contents, chosen: Sequence[str] = ()) -> list[CameraTopics]:
    """Those `chosen`, or else one topic for each camera. Raises EnhanceError if there is none."""
    tracks = [track for _, track in sorted(contents.tracks.items()) if type_of(track.topic) != CAMERA_INFO]
    # Other transports of a depth topic may not say what they hold.
    depths = {image_topic(track.name) for track in tracks if track.depth and type_of(track.topic) == IMAGE}
    for track in tracks:
        track.depth |= image_topic(track.name) in depths
    pictures = [track for track in tracks if not track.depth]
    results = [track for track in pictures if _is_result(track, pictures)]
    unread = [topic for topic in contents.others if _is_camera_like(topic)]
    remarks = [f"{track.name} is depth, and is left alone" for track in tracks if track.depth]
    if chosen:
        taken = _chosen(bag, tracks, unread, chosen)
        if rest := [track.name for track in pictures if track not in taken]:
            remarks.append(f"passed over, as not chosen: {', '.join(rest)}")
    else:
        taken = _one_for_each_camera([track for track in pictures if track not in results], bag.findings)
        remarks += [
            f"{track.name} is an earlier result, and is left alone; --topic takes it" for track in results
        ]

    for topic in unread:
        covered = chosen or camera_of(topic.name) in {camera_of(track.name) for track in tracks}
        if topic.count and _CAMERA_TYPE.search(topic.type) and not (covered or named_as_depth(topic.name)):
            bag.findings.problem(_why_unread(topic))
        else:
            remarks.append(_why_unread(topic))
    if not taken:
        raise EnhanceError(
            "; ".join([f"{bag.path} has no camera to enhance", *remarks, *bag.findings.problems])
        )
    for remark in remarks:
        bag.findings.note(remark)
    return [CameraTopics(track, _info_of(track, contents)) for track in taken]


def _chosen(bag: Bag, tracks: list[Track], unread: list[Topic], chosen: Sequence[str]) -> list[Track]:
    pictures = {track.name.strip("/"): track for track in tracks if not track.depth}
    reasons = {topic.name.strip("/"): _why_unread(topic) for topic in unread}
    reasons |= {track.name.strip("/"): f"{track.name} holds depth, not pictures" for track in tracks}
    names = dict.fromkeys(name.strip("/") for name in chosen)
    for name in names:
        if name not in pictures:
            reason = reasons.get(name, f"/{name} is not a topic with pictures")
            others = ", ".join(track.name for track in pictures.values()) or "none"
            raise EnhanceError(f"{reason}; {bag.path} has {others}")
    return [pictures[name] for name in names]


def _is_camera_like(topic: Topic) -> bool:
    return bool(_CAMERA_TYPE.search(topic.type) or _CAMERA_LIKE_TYPE.search(topic.type))


def _why_unread(topic: Topic) -> str:
    if not topic.count:
        return f"{topic.name} is passed over: it has no messages"
    if type_of(topic) in CAMERA_TYPES:
        return f"{topic.name} changes its type, and its {topic.type} messages are passed over"
    form = topic.type if type_of(topic) else f"{topic.type} in {topic.serialization}"
    return f"{topic.name} is passed over: {form} is not a type that is read"


def _is_result(track: Track, pictures: list[Track]) -> bool:
    """Whether this is CAMERA/enhanced/image, or CAMERA/NAME/image and made from that camera's frames."""
    namespace, _, leaf = image_topic(track.name).rpartition("/")
    camera, _, name = namespace.rpartition("/")
    if name == "enhanced":
        return True
    # A result has its source's recording times to the nanosecond, as no second camera would.
    return leaf == "image" and any(
        camera in (image_topic(source.name), image_topic(source.name).rpartition("/")[0])
        and source is not track
        and track.frame_id == source.frame_id
        and set(track.stamps[:1]) & set(source.stamps)
        and track.times[0] in source.times
        for source in pictures
    )


def _info_of(track: Track, contents: Contents) -> Track | None:
    realsense = re.sub("/image/data$", "/info/camera_info", track.name)
    found = (contents.tracks.get(name) for name in (camera_info_topic(image_topic(track.name)), realsense))
    return next((each for each in found if each and each.info), None)


def camera_of(name: str) -> str:
    """What all the topics of one camera have in common."""
    namespace, _, leaf = image_topic(name).rpartition("/")
    return namespace + "/" if leaf in VARIANTS else image_topic(name)


def _processing(name: str) -> int:
    leaf = image_topic(name).rpartition("/")[2]
    return VARIANTS.index(leaf) if leaf in VARIANTS else 0


def _one_for_each_camera(pictures: list[Track], findings: Findings) -> list[Track]:
    cameras = defaultdict(list)
    for track in pictures:
        cameras[camera_of(track.name)].append(track)
    taken = []
    for variants in cameras.values():
        most = max(track.frames for track in variants)
        variants.sort(
            key=lambda track: (
                not track.encoding,
                track.encoding == "mono8",
                track.frames < NEARLY_ALL * most,
                type_of(track.topic) != IMAGE,
                track.video is not None,
                _processing(track.name),
            )
        )
        taken.append(variants[0])
        if len(variants) > 1:
            best, *others = (track.name for track in variants)
            findings.note(f"took {best}, not {', '.join(others)} of the same camera; --topic chooses")
    return taken
