import re
import subprocess
import sys
import time
from pathlib import Path

import av
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from training.distil import distil
from training.loop import Machine
from training.recipe import load_recipe
from training.recordings import pictures_in
from training.run import split_off_pretraining, train
from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.pipeline.weights import load_network, read_card

CPU = Machine(accelerator="cpu")


def command(data, out, settings, *options):
    words = [
        sys.executable,
        "-m",
        "training",
        "train",
        "finetune",
        "--data",
        data,
        "--out",
        out,
        "--threads=1",
    ]
    words += ["--accelerator=cpu", *options, *(f"--set={setting}" for setting in settings)]
    return subprocess.Popen(words, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def test_finetuning_moves_dembff_to_another_style(pairs, tmp_path, capsys):
    model = train(load_recipe("finetune", ["steps=30", "batch=4"]), pairs, tmp_path, CPU)
    before, after = map(float, re.findall(r"pairs: ([\d.]+) dB", capsys.readouterr().out))
    assert after > before + 5
    assert Enhancer(model).name == str(model) and "LSUI" in read_card(model).data[0]
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload().Tags()
    assert "loss" in board["scalars"] and board["images"] == ["pairs"]


@pytest.mark.parametrize(("recipe", "folder"), [("finetune", "."), ("finetune-snow", "target")])
def test_uirnet_adapts_by_the_clock(pairs, tmp_path, recipe, folder):
    model = train(
        load_recipe(recipe, ["start=uirnet", "minutes=0.01", "batch=2"]), pairs / folder, tmp_path, CPU
    )
    assert read_card(model).architecture == "uirnet" and read_card(model).recipe["steps"] < 1000


def test_a_seed_gives_the_same_weights_and_a_finished_run_is_kept(pairs, tmp_path, tiny_recipe):
    first, second = (train(tiny_recipe, pairs, tmp_path / name, CPU) for name in "ab")
    assert all(map(torch.equal, load_network(first).parameters(), load_network(second).parameters()))
    written = first.stat().st_mtime_ns
    train(tiny_recipe, pairs, tmp_path / "a", CPU)
    with pytest.raises(EnhanceError, match="other settings"):
        train(tiny_recipe.changed({"steps": 7}), pairs, tmp_path / "a", CPU)
    assert first.stat().st_mtime_ns == written


def test_pretraining_runs_first_and_is_started_from(pairs, tmp_path, tiny_recipe):
    card = read_card(train(tiny_recipe.changed({"pretraining": {"steps": 3}}), pairs, tmp_path, CPU))
    assert read_card(tmp_path / "pretraining/model.safetensors").recipe["steps"] == 3
    assert (card.recipe["steps"], card.recipe["start"]) == (6, "model.safetensors")


def test_three_stages_share_the_minutes_as_they_share_the_steps(tmp_path, tiny_recipe):
    recipe = tiny_recipe.changed({"minutes": 20, "pretraining": {"steps": 3, "pretraining": {"steps": 1}}})
    earlier, third = split_off_pretraining(recipe, tmp_path)
    assert [stage.minutes for stage in (*split_off_pretraining(earlier, tmp_path), third)] == [2, 6, 12]


def test_mixed_precision_trains(pairs, tmp_path, tiny_recipe):
    model = train(tiny_recipe, pairs, tmp_path, Machine(accelerator="cpu", precision="bf16-mixed"))
    assert read_card(model).scores["pairs"]["psnr"] > 10


def test_a_killed_run_resumes_from_its_checkpoint(pairs, tmp_path, tiny):
    settings = [*tiny, "steps=60"]
    with command(pairs, tmp_path, settings, "--checkpoint-minutes=0") as process:
        while process.poll() is None and not (tmp_path / "checkpoint.ckpt").exists():
            time.sleep(0.01)
        process.kill()
    saved = torch.load(tmp_path / "checkpoint.ckpt", weights_only=True)["run"]["steps"]
    assert 0 < saved < 60 and not (tmp_path / "model.safetensors").exists()
    train(load_recipe("finetune", settings), pairs, tmp_path, CPU)
    resumed = torch.load(tmp_path / "checkpoint.ckpt", weights_only=True)
    assert resumed["global_step"] == resumed["run"]["steps"] == 60

    # A kill between the last checkpoint and the model loses nothing either.
    (tmp_path / "model.safetensors").unlink()
    assert read_card(train(load_recipe("finetune", settings), pairs, tmp_path, CPU)).recipe["steps"] == 60


def test_two_processes_train_one_model(pairs, tmp_path, tiny):
    with command(pairs, tmp_path, tiny, "--devices=2", "--minutes=0.03") as process:
        output, _ = process.communicate(timeout=200)
    assert process.returncode == 0 and output.count("wrote") == 1
    assert read_card(tmp_path / "model.safetensors").recipe["processes"] == 2


def test_distillation_runs_every_stage_and_resumes_from_any(pairs, tmp_path, capsys):
    tasks = ("underwater", "haze", "rain", "snow")
    recipe = load_recipe("student", ["sources=null", "validation=null", "sources.x.target=."]).changed(
        {
            "network": {"widths": [4, 4, 4, 4, 4], "hidden": 8},
            "sources": {"x": None}
            | {task: {"task": task, "input": "input", "target": "target"} for task in tasks},
            "sampling": {"pixel_window": 64},
            "batch": 4,
            "steps": 2,
            "distillation": {
                "teachers": {task: {"steps": 2, "sources": None} for task in tasks},
                "hints": {"steps": 25, "sources": None},
            },
        }
    )
    distil(recipe, pairs, tmp_path, CPU, only=[f"teacher-{task}" for task in tasks])
    assert not (tmp_path / "hints").exists()
    capsys.readouterr()
    distil(recipe, pairs, tmp_path, CPU)
    output = capsys.readouterr().out
    assert output.count("already trained") == 4
    hint_losses = [float(loss) for loss in re.findall(r"loss ([\d.]+)", output.split("training student")[0])]
    assert hint_losses[-1] < hint_losses[0]
    assert load_network(tmp_path / "model.safetensors").restores


@pytest.mark.slow
def test_snow_removal_is_adapted_from_a_video(murky, tmp_path):
    with av.open(str(tmp_path / "dive.mp4"), "w") as video:
        track = video.add_stream("mpeg4", rate=10, width=96, height=80)
        for seed in range(12):
            video.mux(track.encode(av.VideoFrame.from_ndarray(murky(96, 80, seed), format="rgb24")))
        video.mux(track.encode())
    frames = pictures_in(tmp_path / "dive.mp4", tmp_path / "run")
    assert len(list(frames.iterdir())) == 12
    model = train(load_recipe("finetune-snow", ["steps=3", "batch=4"]), frames, tmp_path / "run", CPU)
    before, after = (load_network(name).state_dict() for name in ("uirnet", model))
    assert {name.split(".")[0] for name in after if not after[name].equal(before[name])} == {
        "stages",
        "motion",
    }
