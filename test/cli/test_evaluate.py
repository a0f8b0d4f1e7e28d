import errno
import json

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.cli.main import app
from uw_enhance_ros.evaluation import report
from uw_enhance_ros.media.images import read_rgb
from uw_enhance_ros.metrics import psnr

FILES = ["frames.csv", "report.html", "summary.json"]


@pytest.fixture
def pairs(tmp_path):
    for seed in range(2):
        clear = np.random.default_rng(seed).integers(0, 256, (40, 56, 3), dtype=np.uint8)
        for side, rgb in ("input", clear // 3 + np.uint8([5, 70, 90])), ("target", clear):
            (tmp_path / "[red]pairs" / side).mkdir(parents=True, exist_ok=True)
            Image.fromarray(rgb).save(tmp_path / "[red]pairs" / side / f"{seed}.png")
    return tmp_path / "[red]pairs"


def evaluate(source, output, *options):
    arguments = ["evaluate", str(source), "-o", str(output), "-m", "dembff", *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_scores_are_those_of_the_public_enhancer(pairs, tmp_path):
    result = evaluate(pairs, tmp_path / "out")
    assert result.exit_code == 0
    assert names(tmp_path / "out") == FILES
    for text in "[red]pairs", "PSNR", "For viewing:", "For tracking:":
        assert text in result.stdout
    enhancer = Enhancer("dembff")
    scores = [
        psnr(enhancer(read_rgb(path)), read_rgb(pairs / "target" / path.name))
        for path in pairs.glob("input/*")
    ]
    (camera,) = json.loads((tmp_path / "out/summary.json").read_text())["cameras"]
    assert camera["methods"]["dembff"]["psnr"]["value"] == pytest.approx(np.mean(scores))


def test_an_existing_output_needs_force_and_keeps_other_files(pairs, tmp_path):
    (output := tmp_path / "out").mkdir()
    for name in "report.html", "thesis.txt":
        (output / name).write_text("mine")
    with pytest.raises(EnhanceError, match="--force"):
        evaluate(pairs, output)
    assert (output / "report.html").read_text() == "mine"
    assert evaluate(pairs, output, "--force").exit_code == 0
    assert names(output) == [*FILES, "thesis.txt"]
    assert (output / "report.html").read_text() != (output / "thesis.txt").read_text() == "mine"


def test_the_input_is_never_written_to(pairs):
    with pytest.raises(EnhanceError, match="input is never changed"):
        evaluate(pairs, pairs, "--force")


def test_a_full_disk_leaves_nothing(pairs, tmp_path, monkeypatch):
    write_report = report.write_report

    def fill_up(*arguments):
        write_report(*arguments)
        assert not (tmp_path / "out").exists()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(report, "write_report", fill_up)
    with pytest.raises(OSError, match="No space"):
        evaluate(pairs, tmp_path / "out")
    assert names(tmp_path) == [pairs.name]


def test_an_unreadable_file_is_named_and_shows_in_the_exit_status(pairs, tmp_path):
    (pairs / "input/broken.jpg").write_text("damaged")
    result = evaluate(pairs / "input", tmp_path / "out")
    assert result.exit_code == 3
    assert "broken.jpg" in result.output
    assert "broken.jpg" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert json.loads((tmp_path / "out/summary.json").read_text())["cameras"][0]["frames_scored"] == 2


@pytest.mark.slow
def test_what_is_masked_sways_no_figure(tmp_path, murky):
    scene, mask = murky(400, 160), np.full((80, 120), 255, np.uint8)
    mask[50:, 70:] = 0
    Image.fromarray(mask).save(tmp_path / "mask.png")
    found = []
    for seed in range(2):
        for side in "input", "target":
            (folder := tmp_path / str(seed) / side).mkdir(parents=True)
            for index in range(9):
                rgb = scene[:, 8 * index : 8 * index + 240] + np.uint8(40 * (side == "target"))
                rgb[102:, 142:] = np.random.default_rng([seed, index]).integers(20, 255, (58, 98, 3))
                Image.fromarray(rgb).save(folder / f"{index}.png")
        options = "--mask", str(tmp_path / "mask.png"), "--sequence"
        assert evaluate(tmp_path / str(seed), tmp_path / f"out{seed}", *options).exit_code == 0
        (camera,) = json.loads((tmp_path / f"out{seed}/summary.json").read_text())["cameras"]
        figures = ((name, *item) for name, own in camera["methods"].items() for item in own.items())
        found.append({(name, key): each["value"] for name, key, each in figures if each and key != "ms"})
    assert found[0] == pytest.approx(found[1])
    assert found[0]["raw", "rmse"] == pytest.approx(40)
    assert f"mask:={tmp_path / 'mask.png'}" in camera["verdicts"]["tracking"]["command"]


def test_a_mask_of_another_shape_is_refused(pairs, tmp_path):
    Image.new("L", (40, 56), 255).save(tmp_path / "mask.png")
    with pytest.raises(EnhanceError, match="is 40x56, and the frame is 56x40"):
        evaluate(pairs, tmp_path / "out", "--mask", str(tmp_path / "mask.png"))
