import shutil

import numpy as np
import pytest
from safetensors.numpy import save_file
from typer.testing import CliRunner

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.cli.main import app
from uw_enhance_ros.pipeline.catalog import FORMULAS, find_weights, shipped_models, shipped_weights


def cards(*names):
    output = CliRunner().invoke(app, ["models", *map(str, names)], catch_exceptions=False).output
    return {card.partition(":")[0]: card for card in output.strip().split("\n\n")}


@pytest.fixture
def formula(monkeypatch):
    monkeypatch.setitem(FORMULAS, "plain", "Does little")


def test_every_shipped_model_is_listed_and_each_network_with_its_data_and_scores():
    listed = cards()
    assert list(listed) == shipped_models()
    assert all("  data " in listed[name] and "dB out" in listed[name] for name in shipped_weights())


def test_a_chain_with_a_formula_shows_each_of_its_models(formula):
    listed = cards("uirnet+Plain")
    assert list(listed) == ["uirnet", "plain"]
    assert listed["plain"] == "plain: Does little\n  file      none: it is a formula"


def test_a_file_that_is_no_network_shows_only_what_its_card_has_and_as_text(tmp_path):
    card = {"format_version": "1", "name": '"x"', "architecture": '"calibration"', "data": "[]"}
    card |= {"config": "{}", "recipe": "{}", "scores": '{"seams": {"ratio": 0.4}}'}
    card["description"] = '"a\\u001b[2Jb"'
    save_file({"maps": np.zeros(1)}, tmp_path / "dive.safetensors", card)
    (shown,) = cards(tmp_path / "dive.safetensors").values()
    assert shown.startswith("dive.safetensors: a\\x1b[2Jb\n") and "None" not in shown
    assert shown.endswith("kind      calibration\n  validated seams: ratio 0.4")


def test_export_writes_over_no_file_of_its_chain(tmp_path):
    second = shutil.copy(find_weights("dembff"), tmp_path)
    refusal = CliRunner().invoke(app, ["export", "-m", f"uirnet+{second}", "-o", second, "--force"]).exception
    assert isinstance(refusal, EnhanceError) and "input" in str(refusal)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["plain", "dembff+plain"])
def test_export_refuses_a_formula_and_leaves_nothing(formula, tmp_path, model):
    refusal = CliRunner().invoke(app, ["export", "-m", model, "-o", str(tmp_path / "new/m.onnx")]).exception
    assert isinstance(refusal, EnhanceError) and "plain" in str(refusal)
    assert not list(tmp_path.iterdir())
