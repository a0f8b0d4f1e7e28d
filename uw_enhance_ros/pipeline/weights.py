"""Weights files: safetensors, with a card in the metadata that says what they are."""

import json
import zlib
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_origin, get_type_hints

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, save

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.pipeline.catalog import find_weights

if TYPE_CHECKING:
    from uw_enhance_ros.networks import Network

FORMAT_VERSION = 1

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Card:
    name: str
    architecture: str
    config: dict[str, Any]
    description: str = ""
    recipe: dict[str, Any] = field(default_factory=dict)
    #: The training data, each entry with its terms.
    data: list[str] = field(default_factory=list)
    #: Figures by validation set, then by metric.
    scores: dict[str, dict[str, float]] = field(default_factory=dict)


def _read_metadata(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, "np") as file:
            metadata = file.metadata() or {}
    except (SafetensorError, OSError) as error:
        raise EnhanceError(f"{path} is damaged, or is not a safetensors file: {error}") from error
    version = metadata.get("format_version")
    if version is None:
        raise EnhanceError(f"{path} has no model card: it was not written by this package's training")
    if version != str(FORMAT_VERSION):
        raise EnhanceError(
            f"{path} has format version {version}, and this release reads {FORMAT_VERSION}: upgrade"
        )
    return metadata


def read_card(model: str | Path) -> Card:
    path = find_weights(model)
    metadata = _read_metadata(path)
    try:
        facts = {entry.name: json.loads(metadata[entry.name]) for entry in fields(Card)}
    except (KeyError, ValueError) as error:
        raise EnhanceError(f"{path} has a damaged model card: {error!r}") from error
    for name, kind in get_type_hints(Card).items():
        if not isinstance(facts[name], get_origin(kind) or kind):
            raise EnhanceError(f"{path} has a damaged model card: {name} has the wrong type")
    return Card(**facts)


def _checksum(arrays: Arrays) -> str:
    """safetensors has none, and a damaged weight would give wrong pictures without any error."""
    total = 0
    for name in sorted(arrays):
        total = zlib.crc32(arrays[name].tobytes(), total)
    return f"{total:08x}"


def read_arrays(path: Path) -> Arrays:
    """What a file holds beside its card. Raises EnhanceError if it is damaged."""
    # Read, not mapped: a running node must outlive its file being rewritten.
    metadata, arrays = _read_metadata(path), load(path.read_bytes())
    if metadata.get("crc32", _checksum(arrays)) != _checksum(arrays):
        raise EnhanceError(f"{path} is damaged: its weights do not match their checksum")
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise EnhanceError(f"{path} is damaged: {name} holds values that are not finite")
    return arrays


def save_arrays(arrays: Arrays, card: Card, path: Path) -> None:
    """Write the file whole or not at all. The arrays must be contiguous."""
    metadata = {key: json.dumps(value) for key, value in asdict(card).items()}
    partial = path.with_suffix(".partial")
    partial.write_bytes(
        save(arrays, {"format_version": str(FORMAT_VERSION), "crc32": _checksum(arrays), **metadata})
    )
    partial.replace(path)


def load_network(model: str | Path) -> "Network":
    """The network in a weights file, on the CPU and ready for inference."""
    import torch

    from uw_enhance_ros.networks import build_network

    path = find_weights(model)
    card = read_card(path)
    tensors = {name: torch.from_numpy(array.astype(np.float32)) for name, array in read_arrays(path).items()}
    try:
        # On the meta device a wrong card allocates nothing, and the caller's random state is left alone.
        with torch.device("meta"):
            network = build_network(card.architecture, card.config)
        network.load_state_dict(tensors, assign=True)
    except (TypeError, ValueError, RuntimeError, IndexError) as error:
        reason = " ".join(str(error).split())[:300]
        raise EnhanceError(f"{path} does not hold the network that its card describes: {reason}") from error
    return network.eval().requires_grad_(False)


def save_network(network: "Network", card: Card, path: Path, *, half: bool = False) -> None:
    """Write the file whole or not at all. `half` stores 16-bit floats."""
    tensors = {name: (x.half() if half else x).cpu().contiguous() for name, x in network.state_dict().items()}
    save_arrays({name: tensor.numpy() for name, tensor in tensors.items()}, card, path)
