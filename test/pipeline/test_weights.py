import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.pipeline.catalog import FORMULAS, WEIGHTS, find_chain, find_weights, shipped_weights
from uw_enhance_ros.pipeline.weights import load_network, read_card


def rewritten(folder, tensors=None, **metadata):
    with safe_open(find_weights("uirnet"), "np") as file:
        metadata = file.metadata() | metadata
    save_file(load_file(find_weights("uirnet")) | (tensors or {}), folder / "changed.safetensors", metadata)
    return folder / "changed.safetensors"


def test_shipped_weights_are_small_and_describe_themselves():
    assert sum(path.stat().st_size for path in WEIGHTS.glob("*.safetensors")) < 12e6
    for name in shipped_weights():
        card = read_card(name)
        assert name.startswith(card.name) and card.data and card.scores and card.recipe["sources"]


@pytest.mark.parametrize(
    "damage",
    [lambda whole: b"", lambda whole: whole[:100], lambda whole: whole[:-10], lambda whole: pickle.dumps({})],
    ids=["empty", "cut in the header", "cut in the data", "a pickle"],
)
def test_a_damaged_file_is_named(tmp_path, damage):
    path = tmp_path / "bad.safetensors"
    path.write_bytes(damage(find_weights("uirnet").read_bytes()))
    with pytest.raises(EnhanceError, match=r"bad\.safetensors is damaged"):
        load_network(path)


def test_a_flipped_bit_is_noticed(tmp_path):
    content = bytearray(find_weights("uirnet").read_bytes())
    content[-5000] ^= 1
    (tmp_path / "bad.safetensors").write_bytes(content)
    with pytest.raises(EnhanceError, match="checksum"):
        load_network(tmp_path / "bad.safetensors")


def test_someone_elses_safetensors_is_refused(tmp_path):
    save_file({"weight": np.zeros(3)}, tmp_path / "other.safetensors")
    with pytest.raises(EnhanceError, match="no model card"):
        load_network(tmp_path / "other.safetensors")


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({"format_version": "2"}, "format version 2"),
        ({"config": "{"}, "damaged model card"),
        ({"config": "[]"}, "damaged model card"),
        ({"config": '{"widths": [8, 8, 8]}'}, "does not hold the network"),
        ({"config": '{"stages": 1000000}'}, "stages"),
        ({"architecture": '"resnet"'}, "unknown architecture"),
    ],
)
def test_a_wrong_card_is_refused_with_its_cause(tmp_path, metadata, cause):
    with pytest.raises(EnhanceError, match=cause):
        load_network(rewritten(tmp_path, **metadata))


@settings(max_examples=40)
@given(
    key=st.sampled_from(["widths", "stages", "fold", "slim", "working_pixels", "other"]),
    value=st.none()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.lists(st.integers(-2, 40), max_size=6),
)
def test_any_setting_in_a_card_loads_or_gives_one_clear_error(tmp_path_factory, key, value):
    config = json.dumps(read_card("uirnet").config | {key: value})
    try:
        network = load_network(rewritten(tmp_path_factory.mktemp("card"), config=config))
    except EnhanceError as error:
        assert "changed.safetensors" in str(error)
    else:
        assert network.working_pixels is None or network.working_pixels > 0


def test_a_file_name_may_hold_a_plus_sign(tmp_path):
    path = shutil.copy(find_weights("uirnet"), tmp_path / "snow+rain é.safetensors")
    assert find_chain(f"{path}+ DeMBFF") == [str(path), str(find_weights("dembff"))]


@given(st.text(max_size=300))
def test_any_model_name_resolves_or_gives_one_clear_error(name):
    try:
        assert all(found in FORMULAS or Path(found).is_file() for found in find_chain(name))
    except EnhanceError as error:
        assert "model" in str(error)
