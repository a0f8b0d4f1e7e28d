"""Copying a bag with enhanced topics added."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import zstandard

from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags import metadata, serialization
from uw_enhance_ros.media.bags.bag import ZSTD, Bag, is_zstd_file, ros2_files, storage_suffix
from uw_enhance_ros.media.bags.cameras import CameraTopics, Contents, FrameReader, find_cameras
from uw_enhance_ros.media.bags.serialization import (
    COMPRESSED,
    derive,
    deserialize,
    stamp_seconds,
    type_of,
)
from uw_enhance_ros.media.bags.storage import Message, Storage
from uw_enhance_ros.media.output import staged
from uw_enhance_ros.messages import (
    InfoMatcher,
    Picture,
    base_topic,
    camera_info_topic,
    compressed_fields,
    compressed_topic,
    enhanced_topic,
    image_fields,
    stamp_ns,
)

BATCH_BYTES = 2**20
BATCH_MESSAGES = 1000


class InfoPairing:
    """Gives each enhanced frame a camera info with its header: that of the same stamp, else the latest."""

    def __init__(self, camera: CameraTopics, name: str) -> None:
        assert camera.info
        self.source = camera.info
        self.topic = replace(camera.info.topic, name=name)
        self._due: list[Message] = []
        self._matcher: InfoMatcher[tuple[Message, Any], Any] = InfoMatcher(self._add)
        self._matcher.receive(camera.info.info)

    def on_frame(self, message: Message, image: Any) -> list[Message]:
        self._matcher.accompany(stamp_ns(image), (message, image))
        return self._take()

    def on_info(self, message: Message) -> list[Message]:
        with suppress(EnhanceError):  # it is copied like any message, and the one before stands in
            self._matcher.receive(deserialize(message))
        return self._take()

    def release(self) -> list[Message]:
        self._matcher.drain()
        return self._take()

    def _add(self, frame: tuple[Message, Any], info: Any) -> None:
        self._due.append(derive(frame[0], self.topic, replace(info, header=frame[1].header)))

    def _take(self) -> list[Message]:
        due, self._due = self._due, []
        return due


class Lane:
    """One camera on its way through the conversion."""

    def __init__(self, camera: CameraTopics, base: str, job: Job, enhancer: Enhances) -> None:
        self.source = camera.images
        self.compressed = type_of(self.source.topic) == COMPRESSED
        self.topic = replace(self.source.topic, name=compressed_topic(base) if self.compressed else base)
        self.pairing = InfoPairing(camera, camera_info_topic(base)) if camera.info else None
        self.reader = FrameReader(job.findings, job.bit_depth)
        self.stream = enhancer.stream(smoothing=job.smoothing)

    def encode(self, message: Message, image: Any, picture: Picture) -> list[Message]:
        fields: Mapping[str, object]
        if self.compressed:
            fields = compressed_fields(*picture, codec="png" if "png" in image.format else "jpeg")
        else:
            fields = image_fields(*picture)
        enhanced = derive(message, self.topic, replace(image, **fields))
        return [enhanced, *(self.pairing.on_frame(message, image) if self.pairing else ())]


class Batch(NamedTuple):
    """Messages to copy, of which only the last can be a frame. Threads pass small messages on in bulk."""

    messages: list[Message]
    frame: tuple[Lane, Any, Picture] | None = None


def convert_bag(job: Job, enhancer: Enhances) -> None:
    bag = Bag(job.source, job.findings)
    folder = writes_folder(job, bag)
    lanes = _plan(find_cameras(bag, job.topics), job, enhancer)
    job.total = sum(lane.source.count for lane in lanes)
    with staged(job.output, source=bag.path, force=job.force, folder=folder) as draft:
        tallies: list[metadata.Tally] = []
        inner: metadata.Metadata = {}
        pack = is_zstd_file(bag.files[0]) if folder else is_zstd_file(draft)
        for _, storage in bag.storages():
            plain = draft.with_suffix("") if pack else draft
            if folder:
                plain = draft / f"{draft.name}_{len(tallies)}{bag.suffix}"
            tally = metadata.Tally(plain.name, storage.identifier)
            _copy(storage, plain, lanes, tally, job)
            if pack:
                tally.name = _pack(plain).name
            tallies.append(tally)
            inner = metadata.parse(storage.description) or inner
        for lane in lanes:
            lane.reader.finish()
        job.require_a_frame()
        if folder:
            described = metadata.describe(tallies, bag.metadata or inner)
            (draft / metadata.FILE_NAME).write_text(metadata.dump({metadata.ROOT: described}), "utf-8")
    if folder:
        for stale in ros2_files(job.output):
            if stale.name not in described["relative_file_paths"]:
                stale.unlink()

    read = sum(
        count for tally in tallies for topic, count in tally.counts.items() if tally.originals[topic] is topic
    )
    listed = bag.metadata.get("message_count")
    if job.findings.problems and isinstance(listed, int) and read < listed:
        job.findings.problem(
            f"{read:,} of the {listed:,} messages that {metadata.FILE_NAME} lists were readable"
        )


def writes_folder(job: Job, bag: Bag) -> bool:
    """Whether the output is a bag folder rather than a single file. Refuses a change of storage."""
    suffix = storage_suffix(job.output)
    if job.side_by_side:
        raise EnhanceError("--side-by-side needs a video as the output, such as -o dive.mp4")
    if suffix != bag.suffix and (suffix in (".bag", ".mcap", ".db3") or bag.suffix == ".bag"):
        also = "" if bag.suffix == ".bag" else "a folder, "
        raise EnhanceError(f"the output of this bag must be {also}a {bag.suffix} file or a video")
    if suffix == bag.suffix and len(bag.files) > 1:
        raise EnhanceError(f"{bag.path} is split into {len(bag.files)} files, so its output must be a folder")
    if suffix == bag.suffix:
        return False
    # Replacing a bag deletes its old files, and those must not be other recordings.
    if job.force and job.output.is_dir():
        own = metadata.read(job.output).get("relative_file_paths", ())
        others = [path.name for path in ros2_files(job.output) if path.name not in own]
        if others:
            raise EnhanceError(
                f"{job.output} holds {others[0]}, which is not part of a bag there; name another output"
            )
    return True


def _plan(contents: Contents, job: Job, enhancer: Enhances) -> list[Lane]:
    sources = [base_topic(camera.images.topic.name) for camera in contents.cameras]
    claims = Counter(enhanced_topic(source) for source in set(sources))
    lanes, infos = [], set()
    for camera, source in zip(contents.cameras, sources, strict=True):
        # Cameras that share a namespace, such as /left and /right, each become a namespace.
        base = enhanced_topic(source if claims[enhanced_topic(source)] == 1 else f"{source}/image")
        base = f"{base.removesuffix('enhanced/image')}{job.name}/image"
        lane = Lane(camera._replace(info=None) if base in infos else camera, base, job, enhancer)
        infos.add(base)
        for name in {base, compressed_topic(base), camera_info_topic(base)} & contents.names:
            raise EnhanceError(
                f"the bag already has {name}; choose another place with, say, --name {job.name}_2"
            )
        job.findings.note(f"{lane.source.topic.name} -> {lane.topic.name}")
        lanes.append(lane)
    return lanes


def _batches(messages: Iterable[Message], lanes: list[Lane]) -> Iterator[Batch]:
    by_name = {lane.source.topic.name: lane for lane in lanes}
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message.data)
        lane = by_name.get(message.topic.name)
        found = lane.reader.read(message) if lane and lane.source.holds(message.topic) else None
        if found or size > BATCH_BYTES or len(batch) > BATCH_MESSAGES:
            yield Batch(batch, (lane, *found) if lane and found else None)
            batch, size = [], 0
    yield Batch(batch)


def _enhance(batch: Batch) -> Batch:
    if not batch.frame:
        return batch
    lane, image, picture = batch.frame
    enhanced = picture._replace(rgb=lane.stream(picture.rgb, stamp_seconds(image)))
    return batch._replace(frame=(lane, image, enhanced))


def _copy(storage: Storage, path: Path, lanes: list[Lane], tally: metadata.Tally, job: Job) -> None:
    pairings = [lane.pairing for lane in lanes if lane.pairing]
    listeners = {topic: [each for each in pairings if each.source.holds(topic)] for topic in storage.topics}
    with closing(storage.copy(path)) as copy:

        def write(messages: list[Message]) -> None:
            for message in messages:
                copy.write(message)
                tally.count(message)

        tally.originals = {topic: topic for topic in storage.topics}
        tally.originals |= {lane.topic: lane.source.topic for lane in lanes}
        tally.originals |= {pairing.topic: pairing.source.topic for pairing in pairings}
        for topic in tally.originals:
            copy.add(topic)
        with overlapped(_batches(storage.messages(storage.topics), lanes), _enhance) as batches:
            for batch in batches:
                for message in batch.messages:
                    write([message])
                    for pairing in listeners[message.topic]:
                        write(pairing.on_info(message))
                if batch.frame:
                    lane, image, picture = batch.frame
                    write(lane.encode(batch.messages[-1], image, picture))
                    tally.packed_messages = serialization.is_zstd_message(batch.messages[-1])
                    job.advance()
        for pairing in pairings:
            write(pairing.release())
        inner = metadata.parse(storage.description)
        copy.finish(metadata.dump(metadata.describe([tally], inner)) if inner else storage.description)


def _pack(plain: Path) -> Path:
    packed = plain.with_name(plain.name + ZSTD)
    with plain.open("rb") as source, packed.open("xb") as file:
        zstandard.ZstdCompressor(level=1, threads=-1).copy_stream(source, file, plain.stat().st_size)
    plain.unlink()
    return packed
