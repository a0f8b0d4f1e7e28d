"""Which of a bag's cameras share a correction, and their frames on the way through it."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import permutations
from typing import NamedTuple, Protocol, cast

import numpy as np

from uw_enhance_ros.convert.job import Enhances, EnhancesInTurn, Job
from uw_enhance_ros.media.bags import serialization
from uw_enhance_ros.media.bags.bag import Bag
from uw_enhance_ros.media.bags.cameras import CameraTopics, camera_of
from uw_enhance_ros.media.bags.reading import FrameReader, Recorded, measure_bit_depth
from uw_enhance_ros.media.bags.storage import Message
from uw_enhance_ros.media.bags.tracks import Track
from uw_enhance_ros.media.camera import Findings
from uw_enhance_ros.messages import Decoder, Picture
from uw_enhance_ros.messages.pairing import Pairer

SLOWEST_RATE = 1.0  # frames a second, for pairing eyes whose rate is unknown
SAME_CLOCK_NS = 10**9  # eyes whose stamps lag their recording times by more apart have a clock each


class View(NamedTuple):
    """One camera's frame on its way through the enhancer."""

    track: Track
    frame: Recorded
    picture: Picture


class _Stream(EnhancesInTurn, Protocol):
    eyes_agree: bool


class Rig:
    """The cameras that share a correction: one, or the two eyes of a stereo pair."""

    def __init__(self, bag: Bag, tracks: Sequence[Track], job: Job, enhancer: Enhances) -> None:
        self.tracks, self._every = tracks, job.every or 1
        bit_depth, by_stamps = measure_bit_depth(bag, tracks, job.bit_depth), _share_a_clock(tracks)
        self._readers = [
            FrameReader(track, Decoder(bit_depth, deep=True), job.findings, by_stamps=by_stamps)
            for track in tracks
        ]
        self._stream = cast(_Stream, enhancer.stream(smoothing=job.smoothing))
        self._ready: list[dict[int, Recorded]] = []  # by eye
        self._pairer: Pairer[Recorded] = Pairer(lambda eye, frame: self._ready.append({eye: frame}))
        self._disagreed = 0  # pairs whose eyes differed too much for one correction
        self._half_period_ns = 0.5e9 / max(track.rate or SLOWEST_RATE for track in tracks)

    def read(self, message: Message) -> list[list[View]]:
        """The frames that can now be enhanced, grouped by the moment that they show."""
        for eye, track in enumerate(self.tracks):
            if track.holds(message.topic):
                self._add(eye, self._readers[eye].read(message))
        return self._take()

    def flush(self) -> list[list[View]]:
        for eye, reader in enumerate(self._readers):
            self._add(eye, reader.flush())
        self._pairer.drain()
        return self._take()

    def play(self, bag: Bag) -> Iterator[list[View]]:
        """`read` for all of the bag, then `flush`."""
        for message in bag.messages(lambda topic: any(track.holds(topic) for track in self.tracks)):
            yield from self.read(message)
        yield from self.flush()

    def report(self, findings: Findings) -> None:
        for reader in self._readers:
            reader.report()
        if self.tracks[1:]:
            left, right = (track.name for track in self.tracks)
            findings.note(f"{left} and {right} are a stereo pair, with one correction")
            if alone := self._pairer.unpaired:
                findings.note(f"{left} and {right}: {alone} frame(s) had no partner")
            if self._disagreed:
                findings.note(
                    f"{left} and {right}: {self._disagreed} pair(s) differed too much for one correction"
                )

    def enhance(self, views: list[View]) -> list[View]:
        first, last = views[0].picture.rgb, views[-1].picture.rgb
        seconds = views[0].frame.moment_ns / 1e9  # rounded as in the node, so that both smooth alike
        # An eye without its partner stands for both, so that the smoothing carries on.
        results = (
            self._stream.pair(first, last, seconds) if self.tracks[1:] else [self._stream(first, seconds)]
        )
        self._disagreed += len(views) == 2 and not self._stream.eyes_agree
        return [
            view._replace(picture=view.picture._replace(rgb=rgb))
            for view, rgb in zip(views, results, strict=False)
        ]

    def _add(self, eye: int, frames: list[Recorded]) -> None:
        for frame in frames:
            if len(self.tracks) == 1:
                self._ready.append({eye: frame})
            elif pair := self._pairer.add(eye, frame.moment_ns, frame, self._half_period_ns):
                self._ready.append(dict(enumerate(pair)))

    def _take(self) -> list[list[View]]:
        groups = [
            [
                View(self.tracks[eye], frame, picture)
                for eye, frame in frames.items()
                if (picture := self._readers[eye].picture(frame))
            ]
            for frames in self._ready
            if frames[min(frames)].place % self._every == 0  # a pair goes by its left eye
        ]
        self._ready.clear()
        return [views for views in groups if views]


def plan_rigs(bag: Bag, cameras: list[CameraTopics], job: Job, enhancer: Enhances) -> list[Rig]:
    return [Rig(bag, [camera.images for camera in eyes], job, enhancer) for eyes in _group_eyes(cameras)]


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
