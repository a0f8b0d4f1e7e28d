"""A whole model or chain as one ONNX graph, for TensorRT and C++."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import torch
from torch import Tensor

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import check_size
from uw_enhance_ros.networks import Network
from uw_enhance_ros.networks.correction import apply_correction
from uw_enhance_ros.pipeline.catalog import ARCHITECTURES, FORMULAS, find_chain
from uw_enhance_ros.pipeline.scene import Scene
from uw_enhance_ros.pipeline.stages import Eye, Moment, Step, run_chain
from uw_enhance_ros.pipeline.torch import operations
from uw_enhance_ros.pipeline.torch.graphs import to_onnx
from uw_enhance_ros.pipeline.weights import load_network, read_card

#: In 8-bit levels, for all but a thousandth of the values: rounding inside the graph can tip either way.
TOLERANCE = 1


def _traced_steps(network: Network) -> list[Step[Tensor]]:
    """The network's steps with no state and no NumPy, which a graph cannot hold."""

    def restore(eyes: Sequence[Eye[Tensor]], _: Moment) -> list[Tensor]:
        return [operations.restore(network, eye.image) for eye in eyes]

    def correct(eyes: Sequence[Eye[Tensor]], _: Moment) -> list[Tensor]:
        found = ((network.predict(*operations.survey(eye.entered)), eye.image) for eye in eyes)
        return [apply_correction(correction, image).clamp(0, 1) for correction, image in found]

    return [step for step, has in ((restore, network.restores), (correct, network.corrects)) if has]


def export_onnx(model: str | Path, width: int, height: int) -> tuple[bytes, float]:
    """The graph for frames of one size, and its difference from torch in ONNX Runtime, in levels."""
    check_size(width, height)
    names = find_chain(model)
    for name in names:
        if name in FORMULAS or ARCHITECTURES.get(read_card(name).architecture) != "network":
            raise EnhanceError(f"only networks can be exported, and {name} is not one")
    networks = [load_network(name) for name in names]
    models = [_traced_steps(network) for network in networks]

    def enhance(image: Tensor) -> Tensor:
        return run_chain(models, [Eye(image, image, Scene(), np.uint8)], Moment())[0]

    traced, checked = _murky_picture(width, height, seed=0), _murky_picture(width, height, seed=1)
    graph = to_onnx(networks, enhance, {"image": traced}, output_names=["enhanced"])
    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    (result,) = session.run(None, {"image": checked.numpy()})
    difference = 255 * float(np.percentile(np.abs(result - enhance(checked).numpy()), 99.9))
    if not difference <= TOLERANCE:
        raise EnhanceError(f"the ONNX graph of {model} differs from torch by {difference:.1f} levels")
    return graph, difference


def _murky_picture(width: int, height: int, seed: int) -> Tensor:
    rng = np.random.default_rng(seed)
    shapes = cv2.resize(rng.random((9, 12, 3)) * (60, 110, 110) + (10, 70, 60), (width, height))
    specks = 60 * (rng.random((height, width, 1)) < 0.002)
    return operations.to_image(
        torch.from_numpy((shapes + specks + rng.random(shapes.shape) * 6).astype(np.uint8))
    )
