"""Networks as ONNX graphs."""

import inspect
import io
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from uw_enhance_ros.correction import EVIDENCE, MOTION_FOLD, SURVEY
from uw_enhance_ros.networks import Network
from uw_enhance_ros.pipeline.torch.operations import survey

OPSET = 17
#: The tracing exporter takes about a second, which a node can afford. Before torch 2.5 there is no other.
_TRACING: dict[str, Any] = (
    {"dynamo": False} if "dynamo" in inspect.signature(torch.onnx.export).parameters else {}
)
_exporting = threading.Lock()  # torch's exporter keeps global state.


class _Traced(nn.Module):
    def __init__(self, networks: Sequence[Network], function: Callable[..., Any]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)
        self.function = function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def to_onnx(
    networks: Sequence[Network], function: Callable[..., Any], examples: dict[str, Tensor], **options: Any
) -> bytes:
    """The graph of a function of some networks, with inputs named and shaped as in `examples`."""
    graph: Any = io.BytesIO()
    with _exporting, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Traced(networks, function).eval(),
            tuple(examples.values()),
            graph,
            input_names=list(examples),
            opset_version=OPSET,
            **_TRACING,
            **options,
        )
    return graph.getvalue()


def cpu_graphs(network: Network) -> dict[str, bytes]:
    """What the CPU path runs. A network that restores at full size is too large to gain by it."""
    graphs = {}
    if network.corrects:
        thumbnail, patches = survey(torch.zeros(1, 3, SURVEY, SURVEY))
        graphs["predict"] = to_onnx(
            [network],
            lambda *seen: tuple(network.predict(*seen)),
            {"thumbnail": thumbnail, "patches": patches},
        )
    if network.restores and network.working_pixels:
        side = 2 * network.multiple // network.fold
        example = {"folded": torch.zeros(1, 3 * network.fold**2, side, side)}
        axes = {"folded": {2: "height", 3: "width"}}
        graphs["restore"] = to_onnx([network], network.restore_folded, example, dynamic_axes=axes)
        if network.sees_past:
            side = 2 * network.multiple // MOTION_FOLD
            example = {"folded": torch.zeros(1, EVIDENCE * MOTION_FOLD**2, side, side)}
            graphs["gates"] = to_onnx([network], network.gates, example, dynamic_axes=axes)
    return graphs
