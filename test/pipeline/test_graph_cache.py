import shutil
import subprocess
import sys

import numpy as np
import pytest

from uw_enhance_ros import EnhanceError, Enhancer
from uw_enhance_ros.pipeline.catalog import find_weights, shipped_weights
from uw_enhance_ros.pipeline.cpu import graph_cache

TINY = {"widths": [8, 8], "blocks": 1, "bottleneck": 1, "slim": True, "working_pixels": 4096}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("UW_ENHANCE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def tiny(random_weights):
    return random_weights("dembff", **TINY)


def test_a_second_start_needs_no_torch():
    chain = "+".join(shipped_weights())
    Enhancer(chain, device="cpu")
    code = f"""
import sys, numpy
from uw_enhance_ros import Enhancer
stream = Enhancer({chain!r}, device="cpu", threads=2).stream()
for stamp in 0, 0.1:
    stream(numpy.zeros((48, 64, 3), numpy.uint8), stamp)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "damage", [lambda x: b"", lambda x: x[:-999], lambda x: x[:2000] + bytes(99) + x[2099:]]
)
def test_a_damaged_entry_is_made_again(folder, tiny, murky, damage):
    expected = Enhancer(tiny, device="cpu")(murky())
    (entry,) = folder.iterdir()
    damaged = damage(entry.read_bytes())
    entry.write_bytes(damaged)
    assert np.array_equal(Enhancer(tiny, device="cpu")(murky()), expected)
    assert entry.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_changes_nothing(folder, tiny, murky):
    folder.write_text("a file in the way")
    without = Enhancer(tiny, device="cpu")(murky())
    folder.unlink()
    assert np.array_equal(without, Enhancer(tiny, device="cpu")(murky()))


def test_a_rewritten_file_is_not_taken_for_the_old_one(shipped, tiny, tmp_path, murky):
    model = shutil.copy(tiny, tmp_path / "model.safetensors")
    Enhancer(model, device="cpu")
    shutil.copy(find_weights("dembff"), model)
    assert np.array_equal(Enhancer(model, device="cpu")(murky()), shipped("dembff")(murky()))
    model.write_bytes(model.read_bytes()[:-4] + b"\1\2\3\4")
    with pytest.raises(EnhanceError, match="damaged"):
        Enhancer(model, device="cpu")


def test_only_old_entries_are_removed(folder, tiny):
    folder.mkdir()
    for name in ["notes.txt", *(f"{number}.graphs" for number in range(graph_cache.KEPT))]:
        (folder / name).touch()
    Enhancer(tiny, device="cpu")
    sizes = [entry.stat().st_size for entry in folder.glob("*.graphs")]
    assert len(sizes) == graph_cache.KEPT and any(sizes) and (folder / "notes.txt").exists()
