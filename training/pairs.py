"""The one paired data set. Recipes give it folders and a naming rule, so no published set needs a class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from training.degrade import Pair, check_steps, degrade
from training.motion import MOTIONS
from training.real_snow import RealSnow
from training.recipe import Recipe, Source
from training.targets import PREPARATIONS
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.images import list_images, read_rgb
from uw_enhance_ros.media.pairs import match_pairs
from uw_enhance_ros.metrics.reference import SSIM_WINDOW

FOLDS = 10
#: Pictures are held in memory up to this many bytes. The rest are read as they are needed.
MEMORY = 4 * 2**30
#: A pair whose shapes differ by more than this share cannot show the same view.
ASPECT_TOLERANCE = 0.05


def _resized(rgb: Frame, size: Sequence[int]) -> Frame:
    return cast(Frame, cv2.resize(rgb, size, interpolation=cv2.INTER_AREA))


class Pictures:
    """Reads each picture once before training starts, so that a bad file is named then."""

    def __init__(self, longest: int | None = None) -> None:
        self._longest = longest
        self._held: dict[Path, Frame] = {}
        self._aspects: dict[Path, float] = {}
        self._prepared: dict[str, Pair] = {}
        self._room = MEMORY

    def check(self, pairs: list[tuple[Path, Path]]) -> None:
        faults = []
        for path in dict.fromkeys(path for pair in pairs for path in pair if path not in self._aspects):
            try:
                rgb = self._read(path)
            except EnhanceError as error:
                faults.append(str(error))
                continue
            self._aspects[path] = rgb.shape[1] / rgb.shape[0]
            if rgb.nbytes <= self._room:
                self._held[path], self._room = rgb, self._room - rgb.nbytes
        faults = faults or [
            f"{source} and {target} differ in shape, so they do not show the same view"
            for source, target in pairs
            if abs(self._aspects[source] / self._aspects[target] - 1) > ASPECT_TOLERANCE
        ]
        if faults:
            raise EnhanceError("mend or remove these before training:\n  " + "\n  ".join(faults))

    def __getitem__(self, path: Path) -> Frame:
        return self._held[path] if path in self._held else self._read(path)

    def prepared(self, key: str, prepare: Callable[[], Pair]) -> Pair:
        """The result of `prepare`, which is held for every source that asks, while there is room."""
        pair = self._prepared.get(key) or prepare()
        if key not in self._prepared and 2 * pair[1].nbytes <= self._room:
            self._prepared[key], self._room = pair, self._room - 2 * pair[1].nbytes
        return pair

    def _read(self, path: Path) -> Frame:
        rgb = read_rgb(path)
        height, width = rgb.shape[:2]
        if self._longest and max(rgb.shape) > self._longest:
            size = [max(round(side * self._longest / max(rgb.shape)), 1) for side in rgb.shape[1::-1]]
            rgb = _resized(rgb, size)
        if min(rgb.shape[:2]) < SSIM_WINDOW:
            shrunk = "" if rgb.shape[:2] == (height, width) else f", once shrunk to {self._longest} long"
            raise EnhanceError(
                f"{path} is {width}x{height}: each side needs at least {SSIM_WINDOW} pixels{shrunk}"
            )
        return rgb


@dataclass
class PairedSet:
    source: Source
    paths: list[tuple[Path, Path]]
    pictures: Pictures
    real_snow: RealSnow | None = None

    def __len__(self) -> int:
        return len(self.paths) * self.source.copies

    def __getitem__(self, index: int) -> Pair:
        copy, place = divmod(index, len(self.paths))
        kind, steps = self.source.prepare, self.source.vary if copy else {}

        def prepare() -> Pair:
            source, target = degrade(*self._as_read(place), steps, np.random.default_rng(index))
            return source, PREPARATIONS[kind](source, target) if kind else target

        if not kind and not steps:
            return self._as_read(place)
        return self.pictures.prepared(repr((self.paths[place], kind, copy, steps)), prepare)

    def _as_read(self, index: int) -> Pair:
        source_path, target_path = self.paths[index]
        target = self.pictures[target_path]
        source = target if source_path == target_path else self.pictures[source_path]
        if source.shape != target.shape:
            source = _resized(source, target.shape[1::-1])
        return source, target


def open_set(source: Source, root: Path, pictures: Pictures) -> PairedSet:
    check_steps(source.vary | source.degrade | source.overlay)
    check_steps(source.motion, MOTIONS)
    if source.input is not None:
        keys = {"input_key": source.input_key, "target_key": source.target_key}
        paths = match_pairs(root / source.input, root / source.target, **keys)
    else:
        paths = [(path, path) for path in list_images(root / source.target)]
        if not paths:
            raise EnhanceError(f"{root / source.target} holds no pictures")
    pictures.check(paths)
    return PairedSet(source, paths, pictures)


def open_sets(recipe: Recipe, root: Path) -> tuple[dict[str, PairedSet], dict[str, PairedSet]]:
    """The training sets and the validation sets, by name."""
    pictures = Pictures(recipe.sampling.longest)
    training = {
        name: open_set(source, root, pictures) for name, source in recipe.sources.items() if source.share
    }
    validation = {name: open_set(source, root, pictures) for name, source in recipe.validation.items()}
    if recipe.particles:
        real_snow = RealSnow(recipe.particles, root)
        for paired in training.values():
            paired.real_snow = real_snow
    if recipe.fold is not None:
        # Split by target, so that no view is on both sides, whichever sources and however many inputs it has.
        folders: dict[str, set[Path]] = {}
        for paired in training.values():
            folders.setdefault(paired.source.target, set()).update(target for _, target in paired.paths)
        aside = set()
        for targets in map(sorted, folders.values()):
            order = np.random.default_rng(0).permutation(len(targets))
            aside |= {targets[index] for index in order[recipe.fold :: FOLDS]}
        for name, paired in training.items():
            kept = [pair for pair in paired.paths if pair[1] not in aside]
            held = [pair for pair in paired.paths if pair[1] in aside]
            if not kept or not held:
                raise EnhanceError(
                    f"{name} has {len(paired)} pictures, too few to keep some aside for validation"
                )
            paired.paths, validation[name] = kept, PairedSet(paired.source, held, pictures)
    return training, validation
