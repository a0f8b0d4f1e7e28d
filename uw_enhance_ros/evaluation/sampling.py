"""Choosing the frames to score, and finding each one's reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import Camera, Findings, Shot, open_cameras
from uw_enhance_ros.media.files import name_some
from uw_enhance_ros.media.images import picture_camera
from uw_enhance_ros.media.pairs import pair_up
from uw_enhance_ros.media.sampling import count_frames, spread
from uw_enhance_ros.media.sources import kind_of
from uw_enhance_ros.metrics import find_features, verified_matches
from uw_enhance_ros.pipeline.mask import Mask

RUN_LENGTH = 12
DEFAULT_FRAMES = 20 * RUN_LENGTH
#: A sequence of larger frames gets fewer by default, so that two cores need about a minute for it.
LARGE_PIXELS, DEFAULT_LARGE_FRAMES = 500_000, 7 * RUN_LENGTH
#: Drift takes seconds to show, so it is measured on spans of its own, at a few frames a second.
SPANS, SPAN_SECONDS, SPAN_RATE = 6, 4, 10

_WANTED_BLOCKS = 8  # a short recording is cut into this many, which is enough for a confidence interval
_PROBES = 7  # neighbouring pairs that are looked at, to tell a sequence from stills
_OVERLAP_MATCHES = 20  # unrelated pictures seldom reach this by chance


@dataclass(frozen=True)
class Selection:
    """What to score. None leaves a choice to the input."""

    reference: Path | None = None
    topics: Sequence[str] = ()
    frames: int | None = None
    """About how many frames of each camera; 0 for all."""
    sequence: bool | None = None
    input_key: str | None = None
    target_key: str | None = None
    bit_depth: int = 0
    mask: Path | None = None


@dataclass(frozen=True)
class Excerpt:
    """The chosen frames of one camera."""

    camera: Camera
    references: Camera | None
    sequence: bool
    total: int
    chosen: Sequence[int]
    node_arguments: dict[str, str]
    """The launch arguments that give a node this camera, as far as the input tells."""
    mask: Mask | None = None

    @property
    def block(self) -> int:
        """How many neighbouring frames count as one piece of evidence: a run, or part of a short one."""
        if not self.sequence:
            return 1
        if len(self.chosen) < self.total:
            return RUN_LENGTH
        return min(max(self.total // _WANTED_BLOCKS, 1), RUN_LENGTH)

    @property
    def spans(self) -> list[range]:
        """The frames on which drift is measured: none without times, or under one frame a second."""
        rate = self.camera.rate
        if not self.sequence or not rate or round(rate) < 1:
            return []
        length, step = round(SPAN_SECONDS * rate), max(round(rate / SPAN_RATE), 1)
        if len(self.chosen) == self.total or self.total <= SPANS * length:
            return [range(0, self.total, step)]
        return [range(start, start + length, step) for start in spread(self.total - length + 1, SPANS)]

    @property
    def drift_lag(self) -> int:
        """How many frames of a span make a second."""
        return round(self.camera.rate / self.spans[0].step) if self.camera.rate and self.spans else 1

    def frames(self) -> Iterator[tuple[Shot, Frame | None]]:
        """Each readable frame, with its reference if the excerpt has references."""
        wanted = set(self.chosen).__contains__
        shots = self.camera.frames(wanted)
        if self.references is None:
            yield from ((shot, None) for shot in shots)
            return
        references = self.references.frames(wanted)
        reference = next(references, None)
        for shot in shots:
            while reference and reference.index < shot.index:
                reference = next(references, None)
            if reference is None or reference.index != shot.index:
                self.camera.findings.problem(f"{shot.name} was left out: its reference is unreadable")
            elif reference.rgb.shape != shot.rgb.shape:
                sizes = ("{1}x{0}".format(*frame.rgb.shape) for frame in (shot, reference))
                self.camera.findings.problem(
                    "{} was left out: it is {} but its reference is {}".format(shot.name, *sizes)
                )
            else:
                yield shot, reference.rgb


def open_excerpts(source: Path, selection: Selection) -> list[Excerpt]:
    """One excerpt for each camera of a picture, a folder, a pair of folders, a video or a bag."""
    mask = Mask(selection.mask) if selection.mask else None
    return [
        replace(excerpt, node_arguments=excerpt.node_arguments | _given(selection), mask=mask)
        for excerpt in _choose(source, selection)
    ]


def _choose(source: Path, selection: Selection) -> list[Excerpt]:
    kind = kind_of(source, selection.topics)
    inputs, reference = source, selection.reference
    if kind == "folder" and reference is None:
        folders = {path.name.lower(): path for path in source.iterdir() if path.is_dir()}
        if {"input", "target"} <= folders.keys():
            inputs, reference = folders["input"], folders["target"]
    if kind == "folder" and reference and kind_of(reference) == "folder":
        return [_paired_folders(source.resolve().name, inputs, reference, selection)]
    if selection.input_key or selection.target_key:
        raise EnhanceError("a naming rule needs a folder of inputs and a folder of references")

    cameras = open_cameras(source, selection.topics, bit_depth=selection.bit_depth)
    references = _reference_cameras(reference, cameras, selection) if reference else {}
    excerpts = []
    for camera in cameras:
        sequence = selection.sequence
        if sequence is None:
            sequence = _shows_one_scene(camera) if kind in ("folder", "picture") else True
        total = count_frames(camera)
        partner = references.get(camera.name)
        if partner and count_frames(partner) != total:
            raise EnhanceError(
                f"{camera.name} has {total} frames but its reference has {count_frames(partner)}"
            )
        budget = _default_frames(camera, sequence) if selection.frames is None else selection.frames
        chosen = choose_frames(total, budget, sequence)
        arguments = {"image": camera.name} if kind == "bag" else {}
        excerpts.append(Excerpt(camera, partner, sequence, total, chosen, arguments))
    return excerpts


def choose_frames(total: int, budget: int, sequence: bool) -> Sequence[int]:
    """At most `budget` frames, spread from first to last: in short runs if they form a sequence."""
    if not budget or total <= budget:
        return range(total)
    length = min(RUN_LENGTH, budget) if sequence else 1
    return [start + step for start in spread(total - length + 1, budget // length) for step in range(length)]


def _default_frames(camera: Camera, sequence: bool) -> int:
    first = next(camera.frames(), None) if sequence else None
    return DEFAULT_LARGE_FRAMES if first and first.rgb[..., 0].size > LARGE_PIXELS else DEFAULT_FRAMES


def _given(selection: Selection) -> dict[str, str]:
    """The user's choices that a node takes too."""
    choices = {"bit_depth": selection.bit_depth, "mask": selection.mask and selection.mask.resolve()}
    return {name: str(value) for name, value in choices.items() if value}


def _shows_one_scene(camera: Camera) -> bool:
    """Whether most pictures overlap the next, as frames of a recording do and unrelated stills do not."""
    total = count_frames(camera)
    if total < 2:
        return False
    firsts = set(spread(total - 1, _PROBES))
    shots = camera.frames(lambda index: index in firsts or index - 1 in firsts)
    features = {shot.index: find_features(shot.rgb) for shot in shots}
    overlaps = [
        verified_matches(features[index], features[index + 1]) >= _OVERLAP_MATCHES
        for index in firsts
        if {index, index + 1} <= features.keys()
    ]
    return sum(overlaps) > len(overlaps) / 2


def _reference_cameras(path: Path, cameras: list[Camera], selection: Selection) -> dict[str, Camera]:
    """Each camera's reference: the only one there is, or the topic of the same name."""
    topics = [camera.name for camera in cameras] if len(cameras) > 1 or selection.topics else []
    found = open_cameras(path, topics if kind_of(path) == "bag" else (), bit_depth=selection.bit_depth)
    if len(found) != len(cameras):
        raise EnhanceError(
            f"the input has {len(cameras)} camera(s) but {path} has {len(found)}; choose one with --topic"
        )
    return {cameras[0].name: found[0]} if len(found) == 1 else {camera.name: camera for camera in found}


def _paired_folders(name: str, inputs: Path, targets: Path, selection: Selection) -> Excerpt:
    pairing = pair_up(inputs, targets, input_key=selection.input_key, target_key=selection.target_key)
    findings = Findings()
    if pairing.inputs_alone:
        findings.problem(f"left out, having no reference: {name_some(pairing.inputs_alone, inputs)}")
    if pairing.targets_alone:
        findings.note(f"references without an input: {name_some(pairing.targets_alone, targets)}")

    def reader(side: int, folder: Path) -> Camera:
        paths = [pair[side] for pair in pairing.pairs]
        return replace(picture_camera(folder, paths, findings, selection.bit_depth), name=name)

    camera, references, total = reader(0, inputs), reader(1, targets), len(pairing.pairs)
    sequence = selection.sequence
    if sequence is None:
        # Inputs that share a target are versions of one picture, which overlap without being a recording.
        sequence = len({target for _, target in pairing.pairs}) == total and _shows_one_scene(references)
    chosen = choose_frames(total, selection.frames or 0, sequence)
    return Excerpt(camera, references, sequence, total, chosen, {})
