"""Paper-size recipes take real steps on small pictures, and what they write runs in the node."""

import os
from itertools import islice

import pytest
import torch

pytest.importorskip("lightning", reason="needs the train extra")

from training.batches import Batches
from training.distil import distil
from training.loop import Machine
from training.objectives import Supervised
from training.pairs import open_sets
from training.recipe import load_recipe, recipe_names
from training.run import first_stage, new_network, train
from uw_enhance_ros.pipeline.weights import load_network

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("vgg16")]

STEPS = 8
ALWAYS = ("paper/dembff", "paper/uirnet")


def lay_out(recipe, pairs, root):
    """A few real pairs, under the folder and file names that the recipe expects."""
    for source in recipe.sources.values():
        for kind, folder in ("input", source.input), ("target", source.target):
            if folder and not (root / folder).exists():
                (root / folder).mkdir(parents=True)
                suffix = "_1" if kind == "input" and source.input_key else ""
                for index, path in enumerate(sorted((pairs / kind).iterdir())[:4]):
                    (root / folder / f"{index}{suffix}.jpg").symlink_to(path)


def shortened(recipe):
    framing = "crop" if recipe.sampling.crop else "resize"
    small = {"sampling": {framing: 32, "window": 32}, "loss": {"vgg": "vgg16"}, "fold": None}
    recipe = recipe.changed(small | {"batch": 2, "steps": STEPS})
    if recipe.pretraining:
        return recipe.changed({"pretraining": {"steps": 8 * STEPS}})
    if not recipe.distillation:
        return recipe
    teachers = {task: {"steps": 2} for task in recipe.distillation.teachers}
    return recipe.changed({"distillation": {"teachers": teachers, "hints": {"steps": 2}}})


@torch.no_grad()
def loss_of(network, recipe, root):
    batches = Batches(list(open_sets(recipe, root)[0].values()), recipe, surveyed=False, rank=0, step=0)
    return sum(map(Supervised(network, recipe), islice(batches, STEPS)))


@pytest.mark.parametrize("name", [name for name in recipe_names() if name.startswith("paper/")])
def test_the_loss_falls_and_the_model_runs_in_the_node(name, data, tmp_path, murky, spawn, attach):
    if name not in ALWAYS and not os.environ.get("UW_ENHANCE_ALL_RECIPES"):
        pytest.skip("takes minutes with the others: set UW_ENHANCE_ALL_RECIPES=1")
    recipe, root, out = shortened(load_recipe(name)), tmp_path / "data", tmp_path / "run"
    lay_out(recipe, data / "lsui/train", root)
    (distil if recipe.distillation else train)(recipe, root, out, Machine(accelerator="cpu"))
    for checkpoint in out.rglob("*.ckpt"):
        checkpoint.unlink()  # They are up to 1.6 GB each.
    model = out / "model.safetensors"
    torch.manual_seed(recipe.seed)
    start = load_network(out / "hints/model.safetensors") if recipe.distillation else new_network(recipe)
    if recipe.pretraining:
        first, pretrained = first_stage(recipe), load_network(out / "pretraining/model.safetensors")
        assert loss_of(pretrained, first, root) < loss_of(start, first, root)
        start = pretrained
    assert loss_of(load_network(model), recipe, root) < loss_of(start, recipe, root)

    process = spawn("-m", "uw_enhance_ros.ros.enhance_node", "--ros-args", "-p", f"model:={model}")
    rig, frame = attach(process, "/enhance_node"), murky(641, 479)
    _, answer = rig.exchange(
        rig.camera("/image_raw"), rig.listen("/enhanced/image"), lambda: rig.frame(frame)
    )
    assert rig.difference(rig.rgb(answer), frame) > 0
    rig.unplug()
    assert process.stop() == 0
