"""Each weights file's ONNX graphs, kept on disk so that later starts need no torch."""

import hashlib
import json
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from uw_enhance_ros.correction import Traits
from uw_enhance_ros.libraries import require
from uw_enhance_ros.pipeline.weights import load_network, read_card

#: The most recently used models that are kept.
KEPT = 16
PACKAGE = Path(__file__).parents[2]
#: With the weights, these decide a graph.
SOURCES = ("correction.py", "networks/*.py", "pipeline/*/graph*.py")


def cache_folder() -> Path:
    """Raises RuntimeError for a user with no home."""
    if chosen := os.environ.get("UW_ENHANCE_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "uw_enhance_ros")


def load_graphs(weights: Path) -> tuple[Traits, dict[str, bytes]]:
    """A model's traits and graphs. Without a cache that can be read or written, this is only slower."""
    read_card(weights)  # Refuses other files before they are read whole.
    name = _entry_name(weights)
    with suppress(OSError, zipfile.BadZipFile, EOFError, KeyError, ValueError, RuntimeError):
        return _read(cache_folder() / name)

    require("torch", "onnx")
    from uw_enhance_ros.pipeline.torch.graphs import cpu_graphs

    network = load_network(weights)
    traits, graphs = network.traits, cpu_graphs(network)
    if name == _entry_name(weights):  # Training may have replaced the file meanwhile.
        with suppress(OSError, RuntimeError):
            _write(cache_folder() / name, traits, graphs)
    return traits, graphs


def _entry_name(weights: Path) -> str:
    digest = hashlib.sha256(weights.read_bytes())
    for source in sorted(path for pattern in SOURCES for path in PACKAGE.glob(pattern)):
        digest.update(source.read_bytes())
    return f"{digest.hexdigest()[:32]}.graphs"


def _read(entry: Path) -> tuple[Traits, dict[str, bytes]]:
    # A zip file has checksums, so an entry that a power cut damaged is made again.
    with zipfile.ZipFile(entry) as archive:
        traits, names = json.loads(archive.read("index"))
        graphs = {name: archive.read(name) for name in names}
    with suppress(OSError):
        entry.touch()
    return Traits(*traits), graphs


def _write(entry: Path, traits: Traits, graphs: dict[str, bytes]) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=entry.parent) as folder:
        draft = Path(folder, entry.name)
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr("index", json.dumps([traits, list(graphs)]))
            for name, graph in graphs.items():
                archive.writestr(name, graph)
        draft.replace(entry)
    for stale in sorted(entry.parent.glob("*.graphs"), key=os.path.getmtime)[:-KEPT]:
        stale.unlink()
