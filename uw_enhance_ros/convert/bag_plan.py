"""Which new topics a bag gets, and which of its cameras share a correction."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import permutations

import numpy as np

from uw_enhance_ros.convert.bag_lanes import Lane, Rig
from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags import serialization
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.cameras import CameraTopics, camera_of, choose_cameras, image_topic
from uw_enhance_ros.media.bags.reading import FrameReader, measure_bit_depth
from uw_enhance_ros.media.bags.tracks import Contents, Track
from uw_enhance_ros.messages import (
    Decoder,
    camera_info_topic,
    compressed_topic,
    enhanced_topic,
)

SAME_CLOCK_NS = 10**9  # eyes whose stamps lag their recording times by more apart have a clock each


def plan_rigs(bag: Bag, contents: Contents, job: Job, enhancer: Enhances) -> list[Rig]:
    """Raises EnhanceError if there is no camera, or a new topic's name is taken."""
    cameras = choose_cameras(bag, contents, job.topics)
    bases = _name_outputs(cameras, contents, job.name)
    rigs = []
    sources: dict[str, str] = {}  # by the new topic
    for eyes in _group_eyes(cameras):
        tracks = [camera.images for camera in eyes]
        bit_depth, by_stamps = measure_bit_depth(bag, tracks, job.bit_depth), _share_a_clock(tracks)
        lanes = []
        for camera in eyes:
            track, base = camera.images, bases[camera.images]
            reader = FrameReader(track, Decoder(bit_depth, deep=True), job.findings, by_stamps=by_stamps)
            has_info = base in sources or compressed_topic(base) in sources  # from another of its forms
            lanes.append(lane := Lane(camera._replace(info=None) if has_info else camera, base, reader))
            if sources.setdefault(lane.topic.name, track.name) != track.name:
                raise EnhanceError(f"{sources[lane.topic.name]} and {track.name} are one camera; choose one")
            job.findings.note(f"{track.name} -> {lane.topic.name}" + (", in 8 bits" if track.deep else ""))
        rigs.append(Rig(lanes, job, enhancer))
    return rigs


def _name_outputs(cameras: list[CameraTopics], contents: Contents, name: str) -> dict[Track, str]:
    sources = {camera.images: image_topic(camera.images.name) for camera in cameras}
    claims = Counter(enhanced_topic(source) for source in set(sources.values()))
    bases = {}
    for track, source in sources.items():
        # Cameras that share a namespace, such as /left and /right, each become a namespace.
        usual = enhanced_topic(source if claims[enhanced_topic(source)] == 1 else f"{source}/image")
        base = bases[track] = f"{usual.removesuffix('enhanced/image')}{name}/image"
        for taken in {base, compressed_topic(base), camera_info_topic(base)} & contents.names:
            raise EnhanceError(
                f"the bag already has {taken}; choose another place with, say, --name {name}_2"
            )
    return bases


def _group_eyes(cameras: list[CameraTopics]) -> list[tuple[CameraTopics, ...]]:
    groups: dict[CameraTopics, tuple[CameraTopics, ...]] = {camera: (camera,) for camera in cameras}
    # Identical cameras, as in a simulation, may fit several partners. The nearest name wins.
    pairs = sorted(permutations(cameras, 2), key=_likeness, reverse=True)
    for are_eyes in (_named_as_eyes, _calibrated_as_eyes):
        for left, right in pairs:
            if groups.get(left) == (left,) and groups.get(right) == (right,) and are_eyes(left, right):
                groups[left] += groups.pop(right)
    return list(groups.values())


def _likeness(pair: tuple[CameraTopics, CameraTopics]) -> float:
    return SequenceMatcher(a=pair[0].images.name, b=pair[1].images.name).ratio()


def _named_as_eyes(left: CameraTopics, right: CameraTopics) -> bool:
    first, second = (camera_of(eye.images.name).lower() for eye in (left, right))
    return "left" in first and second in (
        "right".join(first.rsplit("left", 1)),
        first.replace("left", "right"),
    )


def _calibrated_as_eyes(left: CameraTopics, right: CameraTopics) -> bool:
    """By CameraInfo's rule: one rectified focal length and row, and a baseline only in the second."""
    if not (left.info and left.info.info and right.info and right.info.info):
        return False
    first, second = (serialization.projection(info) for info in (left.info.info, right.info.info))
    return bool(np.array_equal(first[1], second[1]) and first[0, 3] == 0 != second[0, 3])


def _share_a_clock(tracks: Sequence[Track]) -> bool:
    """Whether header stamps can time these cameras, and pair them."""
    lags = [track.times[-1] - track.stamps[-1] for track in tracks if track.stamps]
    apart = max(lags, default=0) - min(lags, default=0)
    from_cameras = all(track.recorded_live for track in tracks)
    return all(track.stamps_keep_time for track in tracks) and not (from_cameras and apart > SAME_CLOCK_NS)
