"""The one training loop, on Lightning."""

import os
import time
from dataclasses import asdict, dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import lightning
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from training.batches import Batch, Batches
from training.objectives import Objective
from training.optimisers import build_optimiser, rate_at
from training.pairs import PairedSet
from training.recipe import Recipe
from training.validation import describe, validate
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.pipeline.weights import Card, read_card, save_network

CHECKPOINT, MODEL, LATEST = "checkpoint.ckpt", "model.safetensors", "latest.safetensors"
CHECKPOINT_VERSION = 1
REPORT_SECONDS = 20
#: How many times a long run validates. A short one does so at most every MIN_VALIDATION_GAP seconds.
VALIDATIONS, MIN_VALIDATION_GAP = 10, 420


@dataclass(frozen=True)
class Machine:
    """How a run uses the hardware. None of it belongs to the experiment."""

    accelerator: str = "auto"
    devices: int = 1
    nodes: int = 1
    precision: str = "auto"
    workers: int | None = None
    checkpoint_minutes: float = 2


class Learner(lightning.LightningModule):
    """Trains an objective by steps or by the clock, and writes checkpoints and the model to `out`."""

    def __init__(
        self,
        objective: Objective,
        recipe: Recipe,
        sets: tuple[dict[str, PairedSet], dict[str, PairedSet]],
        out: Path,
        machine: Machine,
    ) -> None:
        super().__init__()
        self.objective, self.recipe, self.out, self.machine = objective, recipe, out, machine
        self.training_sets, self.validation_sets = sets
        self.strict_loading = False
        self.seconds = 0.0
        self.steps = 0
        self._losses: list[Tensor] = []

    @property
    def progress(self) -> float:
        minutes = self.recipe.minutes
        return min(self.seconds / 60 / minutes if minutes else self.steps / self.recipe.steps, 1)

    def train_dataloader(self) -> DataLoader[Batch]:
        sets, surveyed = list(self.training_sets.values()), self.objective.network.corrects
        batches = Batches(sets, self.recipe, surveyed=surveyed, rank=self.global_rank, step=self.steps)
        on_gpu = self.device.type == "cuda"
        workers = 4 * on_gpu if self.machine.workers is None else self.machine.workers
        return DataLoader(batches, batch_size=None, num_workers=workers, pin_memory=on_gpu)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return build_optimiser(self.objective, self.recipe.optimiser)

    def on_train_start(self) -> None:
        self._began = time.monotonic() - self.seconds
        self._saved = self._reported = self._validated = self.seconds
        self._validated_progress = self.progress

    def on_train_batch_start(self, batch: Batch, index: int) -> int | None:
        if self.progress == 1:  # Resumed after the last step, with only the model left to write.
            self.trainer.should_stop = True
            return -1
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = rate_at(self.progress, self.recipe.optimiser)
        return None

    def training_step(self, batch: Batch, index: int) -> Tensor:
        loss = self.objective(batch)
        self._losses.append(loss.detach())
        return loss

    def on_train_batch_end(self, outputs: Any, batch: Batch, index: int) -> None:
        self.steps += 1
        # Every process follows the first one's clock, so that all save and stop at the same step.
        self.seconds = self.trainer.strategy.broadcast(time.monotonic() - self._began)
        finished = self.progress == 1
        if finished or self.steps == 1 or self.seconds - self._reported >= REPORT_SECONDS:
            self._report()
        if finished or self.seconds - self._saved >= 60 * self.machine.checkpoint_minutes:
            self._saved = self.seconds
            self._save_checkpoint()
        if finished:
            self.trainer.should_stop = True
        elif (
            self.seconds - self._validated >= MIN_VALIDATION_GAP
            and self.progress - self._validated_progress >= 1 / VALIDATIONS
            and self.progress < 0.95
        ):
            self._validated, self._validated_progress = self.seconds, self.progress
            self._write_model()

    def on_train_end(self) -> None:
        if self.progress == 1 and self.trainer.is_global_zero:
            self._write_model()
            (self.out / LATEST).replace(self.out / MODEL)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # Frozen parts, such as VGG and the teachers, have files of their own.
        frozen = {name for name, weight in self.named_parameters() if not weight.requires_grad}
        checkpoint["state_dict"] = {
            name: x for name, x in checkpoint["state_dict"].items() if name not in frozen
        }
        checkpoint["run"] = {"version": CHECKPOINT_VERSION, "seconds": self.seconds, "steps": self.steps}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.seconds, self.steps = checkpoint["run"]["seconds"], checkpoint["run"]["steps"]

    def _save_checkpoint(self) -> None:
        partial = self.out / f"{CHECKPOINT}.partial"
        self.trainer.save_checkpoint(partial, weights_only=False)
        if self.trainer.is_global_zero:
            # Or a power cut could leave the new name on a file that is not yet written.
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(self.out / CHECKPOINT)

    def _report(self) -> None:
        loss = torch.stack(self._losses).nanmean()
        if not loss.isfinite():
            raise EnhanceError(f"the loss is no longer finite at step {self.steps}: lower optimiser.rate")
        self._losses, self._reported = [], self.seconds
        left = timedelta(seconds=round(self.seconds * (1 - self.progress) / self.progress))
        self.print(f"step {self.steps}  {self.progress:4.0%}  loss {loss:.5f}  {left} left", flush=True)
        if self.logger:
            rate = rate_at(self.progress, self.recipe.optimiser)
            self.logger.log_metrics({"loss": float(loss), "rate": rate}, self.steps)

    def _write_model(self) -> None:
        if not self.trainer.is_global_zero:
            return
        network, recipe, path = self.objective.network, self.recipe, self.out / LATEST
        ran = recipe.model_dump(mode="json") | {"steps": self.steps, "processes": self.trainer.world_size}
        # A path would tell whoever gets this file where things lay on the trainer's disk.
        ran["start"] = recipe.start and Path(recipe.start).name
        inherited = read_card(recipe.start).data if recipe.start else []
        credits = list(dict.fromkeys([*inherited, *recipe.credits]))
        facts = (recipe.name, network.architecture, asdict(network.config), recipe.description, ran, credits)
        save_network(network, Card(*facts), path, half=recipe.half_weights)
        if not self.validation_sets:
            return
        scores, sheets = validate(path, self.validation_sets, recipe, str(self.device))
        save_network(network, Card(*facts, scores), path, half=recipe.half_weights)
        self.print(f"validation at step {self.steps}:\n{describe(scores)}", flush=True)
        board: Any = self.logger
        for name, score in scores.items():
            board.log_metrics({f"{name}/{metric}": value for metric, value in score.items()}, self.steps)
            board.experiment.add_image(name, sheets[name], self.steps, dataformats="HWC")
