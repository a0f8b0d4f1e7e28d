"""The disk cache of compiled loops only ever saves time."""

import errno
import importlib.util
import os
import subprocess
import sys

import pytest

from uw_enhance_ros import jit

SOURCE = "from uw_enhance_ros.jit import kernel\n@kernel\ndef scale(x):\n    return {factor} * x\n"
DAMAGES = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "last byte lost": lambda content: content[:-1],
    "zeroed": lambda content: bytes(len(content)),
    "hole": lambda content: content[:600] + bytes(512) + content[1112:],
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a module of one kernel afresh, as each start of a node does."""
    monkeypatch.setattr(jit.numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "loops.py").write_text(SOURCE.format(factor=2))

    def load():
        spec = importlib.util.spec_from_file_location("loops", tmp_path / "loops.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "loops", module)
        spec.loader.exec_module(module)
        return module.scale

    return load


def cached(folder):
    return list((folder / "__pycache__").iterdir())


def test_a_second_start_compiles_nothing(start):
    first = start()
    assert (first(3), first(0.25)) == (6, 0.5)
    second = start()
    assert (second(0.25), second(3)) == (0.5, 6)
    assert len(second.stats.cache_hits) == 2 and not second.stats.cache_misses


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_made_again(start, tmp_path, damage):
    start()(3)
    (file,) = cached(tmp_path)
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    second = start()
    assert second(3) == 6 and second.stats.cache_misses
    third = start()
    assert third(3) == 6 and third.stats.cache_hits


def test_a_full_disk_neither_stops_a_start_nor_revives_old_code(start, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    start()(3)
    (tmp_path / "loops.py").write_text(SOURCE.format(factor=10))
    monkeypatch.setattr(os, "replace", full)
    assert start()(3) == start()(3) == 30
    assert len(cached(tmp_path)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("first", ["", "import coverage"])
def test_numba_imports_beside_an_old_coverage(tmp_path, first):
    """Like Ubuntu's, this one lacks the types that Numba names. test/installs uses the real one."""
    (tmp_path / "coverage.py").write_text("__version__ = '7.4.4'")
    code = f"{first}\nimport uw_enhance_ros.simulate.dive, coverage; print(coverage.__version__)"
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n{code}"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "7.4.4\n"
