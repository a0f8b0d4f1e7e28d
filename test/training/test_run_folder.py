"""Training into a folder that has been used."""

import shutil
from pathlib import Path

import cv2
import pytest
import torch

from training.loop import Machine
from training.pairs import open_sets
from training.recipe import load_recipe
from training.run import train
from training.run_folder import network_to_resume, recipe_to_resume
from uw_enhance_ros import EnhanceError
from uw_enhance_ros.pipeline.weights import load_network, read_card

pytestmark = pytest.mark.slow
CPU = Machine(accelerator="cpu")
FIRST_RELEASE = Path(__file__).parents[1] / "first_release/files"


@pytest.fixture(scope="module")
def finished(pairs, tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("finished")
    train(load_recipe("finetune", [*tiny, "steps=6"]), pairs, out, CPU)
    return out


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


@pytest.fixture
def moved(pairs, tmp_path):
    return shutil.copytree(pairs, tmp_path / "moved")


@pytest.mark.parametrize("unfinished", [False, True])
@pytest.mark.parametrize("change", ["other picture", "one more", "one fewer"])
def test_other_data_is_refused(tiny_recipe, out, moved, change, unfinished):
    if unfinished:
        (out / "model.safetensors").unlink()
    for folder in (moved / "input", moved / "target"):
        if change == "one fewer":
            (folder / "3.png").unlink()
        else:
            shutil.copy(folder / "0.png", folder / ("3.png" if change == "other picture" else "new.png"))
    with pytest.raises(EnhanceError, match=r"other pictures than those in .*moved/input"):
        train(tiny_recipe, moved, out, CPU)


def test_the_same_data_may_move(tiny_recipe, out, moved, capsys):
    (out / "model.safetensors").unlink()
    (moved / "input/.DS_Store").write_bytes(b"junk")
    assert train(tiny_recipe, moved, out, CPU).exists()
    assert "resuming finetune on pairs 18\n" in capsys.readouterr().out


@pytest.mark.parametrize("damage", ["empty", "cut", "hole"])
def test_a_damaged_checkpoint_is_named_and_kept(tiny_recipe, pairs, out, damage):
    (out / "model.safetensors").unlink()
    checkpoint = out / "checkpoint.ckpt"
    whole = checkpoint.read_bytes()
    half = len(whole) // 2
    damaged = {"empty": b"", "cut": whole[:half], "hole": whole[:half] + bytes(4096) + whole[half + 4096 :]}
    checkpoint.write_bytes(damaged[damage])
    with pytest.raises(EnhanceError, match=r"checkpoint\.ckpt is cut short or damaged: remove it"):
        train(tiny_recipe, pairs, out, CPU)
    assert checkpoint.read_bytes() == damaged[damage]


@pytest.mark.parametrize("name", ["model.safetensors", "origin.json"])
def test_another_cut_file_is_named_and_the_advice_works(tiny_recipe, pairs, out, name):
    (out / name).write_bytes((out / name).read_bytes()[:-20])
    with pytest.raises(EnhanceError, match=f"{name} is damaged.*emove it"):
        train(tiny_recipe, pairs, out, CPU)
    (out / name).unlink()
    assert read_card(train(tiny_recipe, pairs, out, CPU)).recipe["steps"] == 6


@pytest.mark.parametrize("size", [(300, 2), (1, 1), (4000, 40)])
def test_a_sliver_is_named_before_training(moved, murky, size):
    for folder in ("input", "target"):
        cv2.imwrite(str(moved / folder / "sliver.png"), murky(*size))
    with pytest.raises(EnhanceError, match=r"sliver\.png is {}x{}: each side needs".format(*size)):
        open_sets(load_recipe("finetune", ["sampling.longest=640"]), moved)


def test_a_run_resumes_after_the_model_it_started_from_is_replaced(tiny_recipe, pairs, finished, tmp_path):
    start = shutil.copy(FIRST_RELEASE / "correcting.safetensors", tmp_path)
    recipe = tiny_recipe.changed({"start": start})
    model = train(recipe, pairs, tmp_path / "out", CPU)
    weights = load_network(model).parameters()
    model.unlink()
    shutil.copy(finished / "model.safetensors", start)
    assert all(map(torch.equal, weights, load_network(train(recipe, pairs, model.parent, CPU)).parameters()))


def test_a_run_of_the_first_release_resumes(pairs, tmp_path, capsys):
    """It was stopped after 10 of its 12 steps."""
    out = shutil.copytree(FIRST_RELEASE / "run", tmp_path / "out")
    saved = torch.load(out / "checkpoint.ckpt", weights_only=True)["state_dict"]
    model = train(load_recipe(str(out / "recipe.yaml")), pairs, out, CPU)
    assert "--data is not checked" in capsys.readouterr().out
    assert torch.load(out / "checkpoint.ckpt", weights_only=True)["global_step"] == 12
    weights = load_network(model).state_dict()
    moved = max((weights[name] - saved[f"objective.network.{name}"]).abs().max() for name in weights)
    assert 0 < moved < 0.01  # two steps, at a rate below 0.002


@pytest.mark.parametrize(
    ("name", "weights"), [("dembff", 841_944), ("uirnet", 214_378), ("student", 820_752)]
)
def test_fine_tuning_of_the_first_release_gets_the_network_that_its_name_meant(
    tiny_recipe, tmp_path, name, weights
):
    other = load_network(FIRST_RELEASE / "correcting.safetensors")
    network = network_to_resume(tmp_path, tiny_recipe.changed({"start": name}), other)
    assert sum(weight.numel() for weight in network.parameters()) == weights


def test_the_first_releases_command_resumes_though_its_shipped_recipe_has_changed():
    out = FIRST_RELEASE / "run"
    earlier = load_recipe(str(out / "recipe.yaml"), ["name=finetune"])
    assert recipe_to_resume(out, load_recipe("finetune", ["steps=12", "batch=2"])) == earlier
    for other in (load_recipe("finetune", ["steps=13"]), load_recipe("finetune-snow")):
        assert recipe_to_resume(out, other) == other
