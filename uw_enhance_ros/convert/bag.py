"""Copying a bag with enhanced topics added."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import zstandard

from uw_enhance_ros.convert.bag_lanes import Lane, plan_lanes
from uw_enhance_ros.convert.bag_rigs import Rig, View, plan_rigs
from uw_enhance_ros.convert.job import Enhances, Job
from uw_enhance_ros.convert.overlap import overlapped
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.media.bags import metadata
from uw_enhance_ros.media.bags.bag import ZSTD, Bag, is_zstd_file, ros2_files, storage_suffix
from uw_enhance_ros.media.bags.cameras import choose_cameras
from uw_enhance_ros.media.bags.serialization import is_zstd_message
from uw_enhance_ros.media.bags.storage import Message, Storage
from uw_enhance_ros.media.bags.tracks import Track, sample_topics
from uw_enhance_ros.media.output import staged

BATCH_BYTES = 2**20
BATCH_MESSAGES = 1000


class Batch(NamedTuple):
    """Messages to copy, then frames to enhance together. Threads pass small messages on in bulk."""

    messages: list[Message]
    frames: tuple[Rig, list[View]] | None = None


def convert_bag(job: Job, enhancer: Enhances) -> None:
    bag = Bag(job.source, job.findings)
    folder = writes_folder(job, bag)
    contents = sample_topics(bag)
    cameras = choose_cameras(bag, contents, job.topics)
    lanes = plan_lanes(cameras, contents, job)
    rigs = plan_rigs(bag, cameras, job, enhancer)
    job.expect(sum(track.frames for track in lanes))
    if strays := bag.strays():
        job.findings.note(f"left out, as no part of the bag: {', '.join(strays)}")
    with staged(job.output, source=bag.path, force=job.force, folder=folder, also=job.other_inputs) as draft:
        tallies: list[metadata.Tally] = []
        inner: metadata.Metadata = {}
        pack = is_zstd_file(bag.files[0]) if folder else is_zstd_file(draft)
        for path, storage in bag.storages():
            plain = draft.with_suffix("") if pack else draft
            if folder:
                plain = draft / f"{draft.name}_{len(tallies)}{bag.suffix}"
            tally = metadata.Tally(plain.name, storage.identifier)
            _copy(storage, plain, lanes, rigs, tally, job, last=path == contents.last_file)
            if pack:
                tally.name = _pack(plain).name
            tallies.append(tally)
            inner = metadata.parse(storage.description) or inner
        for rig in rigs:
            rig.report(job.findings)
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


def _batches(messages: Iterable[Message], rigs: list[Rig], *, last: bool) -> Iterator[Batch]:
    rig_of = {track.name: rig for rig in rigs for track in rig.tracks}
    batch, size = [], 0
    for message in messages:
        batch.append(message)
        size += len(message.data)
        if rig := rig_of.get(message.topic.name):
            for views in rig.read(message):
                yield Batch(batch, (rig, views))
                batch, size = [], 0
        if size > BATCH_BYTES or len(batch) > BATCH_MESSAGES:
            yield Batch(batch)
            batch, size = [], 0
    yield Batch(batch)
    if last:  # until then, the next file may hold a frame's other eye, or the rest of its video
        yield from (Batch([], (rig, views)) for rig in rigs for views in rig.flush())


def _enhance(batch: Batch) -> Batch:
    if not batch.frames:
        return batch
    rig, views = batch.frames
    return batch._replace(frames=(rig, rig.enhance(views)))


def _copy(
    storage: Storage,
    path: Path,
    lanes: dict[Track, Lane],
    rigs: list[Rig],
    tally: metadata.Tally,
    job: Job,
    *,
    last: bool,
) -> None:
    infos = [lane.info for lane in lanes.values() if lane.info]
    listeners = {topic: [info for info in infos if info.source.holds(topic)] for topic in storage.topics}
    with closing(storage.copy(path)) as copy:

        def write(messages: list[Message]) -> None:
            for message in messages:
                copy.write(message)
                tally.count(message)

        tally.originals = {topic: topic for topic in storage.topics}
        tally.originals |= {lane.topic: lane.source.topic for lane in lanes.values()}
        tally.originals |= {info.topic: info.source.topic for info in infos}
        for topic in tally.originals:
            copy.add(topic)
        with overlapped(_batches(storage.messages(storage.topics), rigs, last=last), _enhance) as batches:
            for batch in batches:
                for message in batch.messages:
                    write([message])
                    for info in listeners[message.topic]:
                        info.receive(message)
                        write(info.take())
                for track, frame, picture in batch.frames[1] if batch.frames else ():
                    write(lanes[track].encode(frame, picture))
                    tally.packed_messages = is_zstd_message(frame.message)
                    job.advance()
        for info in infos:
            info.matcher.drain()
            write(info.take())
        inner = metadata.parse(storage.description)
        copy.finish(metadata.dump(metadata.describe([tally], inner)) if inner else storage.description)


def _pack(plain: Path) -> Path:
    packed = plain.with_name(plain.name + ZSTD)
    with plain.open("rb") as source, packed.open("xb") as file:
        zstandard.ZstdCompressor(level=1, threads=-1).copy_stream(source, file, plain.stat().st_size)
    plain.unlink()
    return packed
