"""Distillation as in section 4 of the DeMBFF-Net paper: teachers, then hints, then the student."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

import torch
from lightning.pytorch.utilities import rank_zero_only
from torch import Tensor, nn
from torch.nn import functional as F

from training.batches import Batch
from training.loop import MODEL, Machine
from training.objectives import Objective, Supervised
from training.recipe import Distillation, Recipe
from training.run import train
from training.run_folder import check_folder
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.networks import DeMBFFNet, Network
from uw_enhance_ros.networks.correction import apply_correction
from uw_enhance_ros.pipeline.weights import load_network

HINTS, STUDENT = "hints", "student"


def guided_features(network: nn.Module, batch: Batch, block: int) -> list[Tensor]:
    """The outputs of an encoder block and of its mirror in the decoder, for each pass through the trunk."""
    assert isinstance(network, DeMBFFNet)
    passes = []
    if network.restores:
        passes.append(network.pixel_features(F.pixel_unshuffle(batch["input"], network.config.fold)))
    if network.corrects:
        passes.append(network.thumbnail_features(batch["thumbnail"])[:2])
    return [features for encoded, decoded in passes for features in (encoded[block + 1], decoded[block])]


class Hints(Objective):
    """Equation 13. Each teacher guides two blocks, on pictures of its own task, through 3x3 adapters."""

    def __init__(self, network: Network, recipe: Recipe, teachers: dict[str, Path]) -> None:
        super().__init__()
        self.network = network
        self.teachers = nn.ModuleList(load_network(path) for path in teachers.values())
        tasks = [list(teachers).index(str(source.task)) for source in recipe.sources.values() if source.share]
        self.teacher_of_source = torch.tensor(tasks)
        widths, passes = network.config.widths, network.restores + network.corrects
        self.adapters = nn.ModuleList(
            nn.ModuleList(
                nn.Conv2d(width, width, 3, padding=1) for width in (widths[block + 1], widths[block]) * passes
            )
            for block in range(len(teachers))
        )

    def forward(self, batch: Batch) -> Tensor:
        owners = self.teacher_of_source.to(batch["source"].device)[batch["source"]]
        losses = []
        for block, (teacher, adapters) in enumerate(zip(self.teachers, self.adapters, strict=True)):
            own = {key: value[owners == block] for key, value in batch.items()}
            if not len(own["input"]):
                continue
            hints, guided = guided_features(teacher, own, block), guided_features(self.network, own, block)
            for hint, features, adapter in zip(hints, guided, cast(nn.ModuleList, adapters), strict=True):
                # Relative to the hint's size, so that no teacher drowns the others.
                losses.append(F.mse_loss(adapter(features), hint) / (2 * hint.square().mean() + 1e-8))
        return torch.stack(losses).mean()


class Guided(Supervised):
    """Moves each target part of the way to what its task's guide makes of the input.

    A guide's output is something that a small network can reach, where a reference often is not.
    """

    def __init__(self, network: Network, recipe: Recipe, settings: Distillation) -> None:
        super().__init__(network, recipe)
        self.share = settings.guide_share
        self.guides = nn.ModuleDict({task: load_network(model) for task, model in settings.guides.items()})
        self.tasks = [source.task for source in recipe.sources.values() if source.share]

    def forward(self, batch: Batch) -> Tensor:
        batch = batch | {key: batch[key].clone() for key in ("plain", "target")}
        for task, guide in self.guides.items():
            assert isinstance(guide, Network)
            own = batch["source"].new_tensor([name == task for name in self.tasks]).bool()[batch["source"]]
            if not own.any():
                continue
            guide.eval()
            if guide.restores:
                key, output = "plain", guide.restore(batch["input"][own])
            else:
                correction = guide.predict(batch["thumbnail"][own], batch["patches"][own])
                # What needs no correction keeps its exact target, from which the gate learns.
                own_colours, needed = batch["colours"][own], batch["colours"][own] != batch["target"][own]
                corrected = apply_correction(correction, own_colours, batch["grid"][own])
                key, output = (
                    "target",
                    corrected.where(needed.flatten(1).any(1)[:, None, None, None], own_colours),
                )
            batch[key][own] = batch[key][own].lerp(output.float().clamp(0, 1), self.share)
        return super().forward(batch)


def plan(recipe: Recipe, out: Path) -> dict[str, Recipe]:
    """Each stage's recipe, in order, by the name of its folder."""
    settings = recipe.distillation
    assert settings is not None
    tasks = list(settings.teachers)
    if recipe.architecture != "dembff" or recipe.start:
        raise EnhanceError(
            "distillation builds DeMBFF-Nets from nothing: it takes no other architecture, nor --from"
        )
    if len(tasks) >= len(recipe.network.get("widths", range(5))):
        raise EnhanceError(f"{len(tasks)} teachers need a network of at least {len(tasks)} levels")
    for name, source in recipe.sources.items():
        if source.task not in tasks:
            raise EnhanceError(f"sources.{name}.task must be one of {', '.join(tasks)}")
    if settings.guides and not (recipe.sampling.pixel_window and set(settings.guides) <= set(tasks)):
        raise EnhanceError(
            f"distillation.guides needs sampling.pixel_window, and tasks from {', '.join(tasks)}"
        )
    plain = recipe.changed({"distillation": None})

    def timed(share: float) -> dict[str, float | None]:
        return {"minutes": recipe.minutes and recipe.minutes * share}

    stages = {}
    for task, changes in settings.teachers.items():
        others = {
            part: {name: None for name, source in getattr(recipe, part).items() if source.task != task}
            for part in ("sources", "validation")
        }
        own = plain.changed(others | {"name": f"{task} teacher"} | timed(settings.teacher_share))
        stages[f"teacher-{task}"] = own.changed(changes)
    hinted = plain.changed({"name": HINTS, "validation": None} | timed(settings.hint_share))
    stages[HINTS] = hinted.changed(settings.hints)
    rest = 1 - len(tasks) * settings.teacher_share - settings.hint_share
    stages[STUDENT] = plain.changed({"start": str(out / HINTS / MODEL)} | timed(rest))
    return stages


def distil(recipe: Recipe, data: Path, out: Path, machine: Machine, only: Sequence[str] = ()) -> None:
    """Run every stage that is not yet finished, or just those in `only`."""
    stages = plan(recipe, out.resolve())
    if unknown := set(only) - set(stages):
        raise EnhanceError(f"unknown stage {unknown.pop()!r}: choose from {', '.join(stages)}")
    if (out / MODEL).exists() and not (out / STUDENT / MODEL).exists():
        raise EnhanceError(f"{out} holds the model of another run: choose another --out")
    for name, stage in stages.items():
        check_folder(out / name, stage, data)
    teachers = {name.removeprefix("teacher-"): out / name / MODEL for name in list(stages)[:-2]}
    for name, stage in stages.items():
        if only and name not in only:
            continue
        if name == HINTS:
            train(stage, data, out / name, machine, partial(Hints, teachers=teachers))
        elif name == STUDENT and recipe.distillation and recipe.distillation.guides:
            train(stage, data, out / name, machine, partial(Guided, settings=recipe.distillation))
        else:
            train(stage, data, out / name, machine)
        if name == STUDENT:
            _publish(out / STUDENT / MODEL, out / MODEL)


@rank_zero_only
def _publish(student: Path, path: Path) -> None:
    draft = path.with_suffix(".partial")
    draft.write_bytes(student.read_bytes())
    draft.replace(path)
    print(f"wrote {path}")
