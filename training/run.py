"""One run of one recipe: set up its folder, start or resume, and finish with a model."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import lightning
import torch
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.utilities import rank_zero_only

from training.loop import CHECKPOINT, MODEL, Learner, Machine
from training.objectives import Objective, Supervised
from training.pairs import open_sets
from training.recipe import Recipe, load_recipe
from training.run_folder import check_folder, data_caveat, network_to_resume, recipe_to_resume, record_start
from training.validation import describe, validate
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.networks import Network, build_network
from uw_enhance_ros.pipeline.weights import load_network, read_card

PRETRAINING = "pretraining"
say = rank_zero_only(print)


def new_network(recipe: Recipe) -> Network:
    if recipe.start:
        network = load_network(recipe.start).train().requires_grad_(True)
    else:
        try:
            network = build_network(recipe.architecture, recipe.network)
        except (TypeError, ValueError) as error:
            raise EnhanceError(f"{recipe.name}: network: {error}") from error
    sampling = recipe.sampling
    if sampling.pixel_window and not (network.restores and network.corrects):
        raise EnhanceError("sampling.pixel_window needs a network that predicts both")
    if network.restores and (sampling.pixel_window or sampling.window * sampling.lattice) % network.multiple:
        raise EnhanceError(f"the sampling window must be a multiple of {network.multiple} for this network")
    if any(source.motion for source in recipe.sources.values()):
        if not network.sees_past:
            raise EnhanceError("a source with `motion` needs a network that sees the past, such as uirnet")
        if sampling.crop != sampling.window or sampling.lattice > 1:
            raise EnhanceError(
                "a source with `motion` needs sampling.crop equal to sampling.window, and no lattice"
            )
    return network


def fitted(recipe: Recipe) -> Recipe:
    """The recipe, suited to the model that it starts from.

    One that restores needs each pixel's surroundings. One that sees no past has no use for video.
    """
    videos = {name: None for name, source in recipe.sources.items() if source.motion}
    if recipe.start and 0 < len(videos) < len(recipe.sources) and not load_network(recipe.start).sees_past:
        recipe = recipe.changed({"sources": videos})
    scattered = recipe.sampling.lattice > 1 and not recipe.sampling.pixel_window
    if recipe.start and scattered and load_network(recipe.start).restores:
        return recipe.changed(
            {"sampling": {"window": recipe.sampling.window * recipe.sampling.lattice, "lattice": 1}}
        )
    return recipe


def first_stage(recipe: Recipe) -> Recipe:
    if isinstance(recipe.pretraining, str):
        return load_recipe(recipe.pretraining)
    return recipe.changed({"pretraining": None}).changed(recipe.pretraining or {})


def total_steps(recipe: Recipe) -> int:
    """Pretraining can have pretraining of its own."""
    return recipe.steps + (total_steps(first_stage(recipe)) if recipe.pretraining else 0)


def split_off_pretraining(recipe: Recipe, out: Path) -> tuple[Recipe, Recipe]:
    """The first stage and the second. They share `minutes` as they share the steps."""
    first = first_stage(recipe)
    second = recipe.changed({"start": str(out.resolve() / PRETRAINING / MODEL)})
    if not recipe.minutes:
        return first, second
    own = recipe.minutes * recipe.steps / total_steps(recipe)
    return first.changed({"minutes": recipe.minutes - own}), second.changed({"minutes": own})


def train(
    recipe: Recipe,
    data: Path,
    out: Path,
    machine: Machine,
    objective: Callable[[Network, Recipe], Objective] = Supervised,
) -> Path:
    """Train, or carry on from the checkpoint in `out`. Returns the weights file."""
    recipe = recipe_to_resume(out, recipe)
    if recipe.pretraining and not recipe.start:
        first, recipe = split_off_pretraining(recipe, out)
        check_folder(out, recipe, data)
        train(first, data, out / PRETRAINING, machine)
    recipe = fitted(recipe)
    check_folder(out, recipe, data)
    if (out / MODEL).exists():
        say(f"{out / MODEL} is already trained{data_caveat(out)}")
        return out / MODEL
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    warnings.filterwarnings("ignore", module="lightning")
    torch.manual_seed(recipe.seed)
    trainer = _trainer(machine, out)
    sets = open_sets(recipe, data)
    network, resuming = new_network(recipe), (out / CHECKPOINT).exists()
    if resuming:
        network = network_to_resume(out, recipe, network)
    else:
        record_start(out, recipe, data, network)
    # Convolutions train faster in this layout.
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    learner = Learner(objective(network, recipe), recipe, sets, out, machine)

    sizes = ", ".join(f"{name} {len(paired)}" for name, paired in sets[0].items())
    say(f"{'resuming' if resuming else 'training'} {recipe.name} on {sizes}{data_caveat(out)}", flush=True)
    if recipe.start and sets[1] and not resuming and trainer.is_global_zero:
        scores, _ = validate(recipe.start, sets[1], recipe, str(trainer.strategy.root_device))
        say(f"before:\n{describe(scores)}", flush=True)
    trainer.fit(learner, ckpt_path=out / CHECKPOINT if resuming else None, weights_only=True)
    trainer.strategy.barrier()
    say(f"wrote {out / MODEL} after {read_card(out / MODEL).recipe['steps']} steps", flush=True)
    return out / MODEL


def _trainer(machine: Machine, out: Path) -> lightning.Trainer:
    on_gpu = machine.accelerator != "cpu" and torch.cuda.is_available()
    precision = machine.precision
    if precision == "auto":
        precision = "16-mixed" if on_gpu else "32-true"
    try:
        return lightning.Trainer(
            accelerator="cpu" if machine.accelerator == "auto" and not on_gpu else machine.accelerator,
            devices=machine.devices,
            num_nodes=machine.nodes,
            # Ablations and hint training leave some weights without a gradient.
            strategy="ddp_find_unused_parameters_true" if machine.devices * machine.nodes > 1 else "auto",
            precision=precision,  # type: ignore[arg-type]  # Lightning checks it.
            max_epochs=-1,
            gradient_clip_val=1,
            logger=TensorBoardLogger(out, name="tensorboard", version="", default_hp_metric=False),
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
    except (ValueError, lightning.fabric.utilities.exceptions.MisconfigurationException) as error:
        raise EnhanceError(str(error)) from error
