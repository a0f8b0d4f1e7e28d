import json

import pytest
import torch
from PIL import Image
from typer.testing import CliRunner

from uw_enhance_ros import Enhancer
from uw_enhance_ros.bench.benchmark import run_benchmark
from uw_enhance_ros.cli.main import app
from uw_enhance_ros.cli.printing import PlainConsole
from uw_enhance_ros.cli.terminal import show_benchmark
from uw_enhance_ros.evaluation.methods import Method


def bench(*options):
    result = CliRunner().invoke(
        app, ["bench", "-m", "dembff", "--frames", "3", *options], catch_exceptions=False
    )
    assert result.exit_code == 0
    return result.stdout


def test_json_holds_each_size_beside_clahe():
    results = json.loads(bench("--size", "64x48", "--size", "97x33", "--json"))
    rows = {(row["size"], row["method"]): row for row in results["speed"]}
    assert list(rows) == [(size, method) for size in ("64x48", "97x33") for method in ("CLAHE", "dembff")]
    ratio = rows["64x48", "dembff"]["median_ms"] / rows["64x48", "CLAHE"]["median_ms"]
    assert rows["64x48", "dembff"]["ratio_to_clahe"] == pytest.approx(ratio)
    assert results["flicker"].keys() == {"raw", "CLAHE", "stretch", "dembff"}
    assert results["flicker"]["raw"] < results["flicker"]["CLAHE"]
    assert results["uiqm_uciqe_ms"] > 0


def test_the_table_for_a_given_source_under_load(tmp_path):
    Image.new("RGB", (40, 30), "teal").save(tmp_path / "frame.png")
    shown = bench(str(tmp_path), "--size", "64x48", "--busy")
    for text in "one kept busy", "64x48", "dembff", "x CLAHE", "Flicker", "UIQM plus UCIQE":
        assert text in shown


@pytest.mark.parametrize(("strength", "verdict"), [(1, "agrees"), (0.8, "DIFFERS")])
def test_another_device_is_checked_against_the_cpu(murky, capsys, strength, verdict):
    enhancer = Enhancer("dembff", device="cpu", strength=strength)
    elsewhere = Method("dembff", enhancer, enhancer.stream, "elsewhere", {"model": "dembff"})
    results = run_benchmark([elsewhere], [murky()], [(64, 48)], frames=1, seconds=0, busy=False)
    show_benchmark(PlainConsole(), results)
    assert verdict in capsys.readouterr().out


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu():
    results = json.loads(
        bench("-m", "uirnet", "-m", "student", "--device", "cuda", "--size", "1280x720", "--json")
    )
    assert [row["agrees"] for row in results["agreement"]] == [True] * 3
