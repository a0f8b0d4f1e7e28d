"""An endless, seeded mix of training samples."""

from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from training.degrade import Pair, degrade
from training.motion import film
from training.pairs import PairedSet
from training.recipe import Recipe, Sampling
from training.views import second_view
from uw_enhance_ros.correction import PAST_FRAMES
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.pipeline.survey import take_survey

Batch = dict[str, Tensor]
Sample = dict[str, NDArray[np.generic]]


def reframe(source: Frame, target: Frame, *, sampling: Sampling, rng: Generator) -> Pair:
    """Cut, resize and mirror both pictures alike."""
    shape = np.array(target.shape[:2])
    if sampling.crop:
        cut = np.full(2, min(round(sampling.crop / rng.uniform(*sampling.zoom)), *shape))
    else:
        cut = np.ceil(shape * rng.uniform(sampling.keep, 1, 2)).astype(int)
    top, left = rng.integers(shape - cut + 1)
    side, mirrored = sampling.crop or sampling.resize, rng.random() < 0.5

    def framed(rgb: Any) -> Frame:
        rgb = rgb[top : top + cut[0], left : left + cut[1]]
        if side:
            rgb = cv2.resize(
                rgb, (side, side), interpolation=cv2.INTER_AREA if cut[0] > side else cv2.INTER_CUBIC
            )
        return cv2.flip(rgb, 1) if mirrored else rgb

    framed_target = framed(target)
    return framed_target if source is target else framed(source), framed_target


def lattice_lines(length: int, lattice: int, window: int, rng: Generator) -> NDArray[np.int64]:
    """The rows, or columns, of one window in each equal part of the picture."""
    parts = (np.arange(lattice) + rng.random(lattice)) / lattice
    starts = (parts * max(length - window + 1, 0)).astype(np.int64)
    return (starts[:, None] + np.arange(window)).ravel().clip(max=length - 1)


def windows(pictures: dict[str, Frame], lattice: int, window: int, rng: Generator) -> Sample:
    """Each picture's windows side by side, which score like the whole at a fraction of the cost."""
    height, width = next(iter(pictures.values())).shape[:2]
    rows, columns = (lattice_lines(length, lattice, window, rng) for length in (height, width))
    across, down = (2 * columns + 1) / width - 1, (2 * rows + 1) / height - 1
    grid = np.stack(np.meshgrid(across, down), axis=2).astype(np.float32)
    return {name: rgb[rows].take(columns, axis=1) for name, rgb in pictures.items()} | {"grid": grid}


def in_two_views(source: Frame, target: Frame, sampling: Sampling, rng: Generator) -> Sample:
    """Windows that both views see, with where they lie in each."""
    view = second_view(source, rng)
    shared = {"input": source[view.rows, view.columns], "target": target[view.rows, view.columns]}
    sample = windows(shared | {"hidden": view.hidden[..., None]}, sampling.lattice, sampling.window, rng)
    start, stop = np.array([(part.start, part.stop) for part in (view.columns, view.rows)]).T
    whole = (np.multiply(sample["grid"], stop - start) + start + stop) / source.shape[1::-1] - 1
    second = {"second_grid": sample["grid"], "second_thumbnail": take_survey(view.rgb).thumbnail}
    return sample | second | {"grid": whole.astype(np.float32)}


def draw_sample(paired: PairedSet, recipe: Recipe, rng: Generator, *, surveyed: bool) -> Sample:
    sampling = recipe.sampling
    pair = reframe(*paired[int(rng.integers(len(paired)))], sampling=sampling, rng=rng)
    plain, target = degrade(*pair, paired.source.degrade, rng)
    if paired.source.motion:
        (source, *past), target = film(target, paired.source.motion, paired.real_snow, rng)
        return {"input": source, "target": target, "past": np.dstack(past), "moving": np.array(True)}
    source, _ = degrade(plain, target, paired.source.overlay, rng)
    if sampling.pixel_window:
        plain = target if paired.source.overlaid else plain
        sample = windows({"input": source, "plain": plain}, 1, sampling.pixel_window, rng)
        sample |= windows({"colours": plain, "target": target}, sampling.lattice, sampling.window, rng)
    elif surveyed and recipe.loss.agreement:
        sample = in_two_views(source, target, sampling, rng)
    else:
        sample = windows({"input": source, "target": target}, sampling.lattice, sampling.window, rng)
    if any(other.motion for other in recipe.sources.values()):
        sample = {key: sample[key] for key in ("input", "target")}
        return sample | {"past": np.tile(sample["input"], PAST_FRAMES), "moving": np.array(False)}
    if surveyed:
        survey = take_survey(source)
        sample |= {"thumbnail": survey.thumbnail, "patches": survey.patches[None]}
    return sample


class Batches(IterableDataset[Batch]):
    """Each batch follows from the seed, the process and the step, so a resumed run sees the same ones."""

    def __init__(
        self, sets: Sequence[PairedSet], recipe: Recipe, *, surveyed: bool, rank: int, step: int
    ) -> None:
        self.sets, self.recipe, self.surveyed, self.rank, self.step = sets, recipe, surveyed, rank, step
        shares = np.cumsum([paired.source.share for paired in sets])
        self.bounds = shares / shares[-1]

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        step, stride = (self.step + worker.id, worker.num_workers) if worker else (self.step, 1)
        while True:
            yield self.batch(np.random.default_rng([self.recipe.seed, self.rank, step]))
            step += stride

    def batch(self, rng: Generator) -> Batch:
        size = self.recipe.batch
        # Evenly spaced draws keep every batch close to the recipe's mix.
        chosen = np.searchsorted(self.bounds, (np.arange(size) + rng.random()) / size)
        samples = [
            draw_sample(self.sets[index], self.recipe, rng, surveyed=self.surveyed) for index in chosen
        ]
        batch = {key: torch.from_numpy(np.stack([sample[key] for sample in samples])) for key in samples[0]}
        for key, value in batch.items():
            if value.dtype == torch.uint8:
                batch[key] = value.permute(0, 3, 1, 2).contiguous() / 255
        return batch | {"source": torch.from_numpy(chosen)}
