"""The backend for CUDA. A frame stays on the device from upload to download; only small copies come back."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import DTypeLike
from torch import Tensor

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats, Pixels
from uw_enhance_ros.networks import Network
from uw_enhance_ros.networks.correction import apply_correction
from uw_enhance_ros.pipeline.backend import Recall
from uw_enhance_ros.pipeline.survey import Survey
from uw_enhance_ros.pipeline.torch import operations
from uw_enhance_ros.pipeline.weights import load_network


class TorchNetwork:
    def __init__(self, network: Network, device: torch.device) -> None:
        self.traits = network.traits
        self._network, self._device = network.to(device), device

    def predict(self, survey: Survey) -> Correction[Floats]:
        seen = (torch.tensor(part, device=self._device) for part in (survey.thumbnail, survey.patches[None]))
        return Correction(
            *(part[0].cpu().numpy() for part in self._network.predict(*(x[None] for x in seen)))
        )

    def restore(self, image: Tensor, recall: Recall | None = None) -> Tensor:
        def aligned(small: Tensor) -> Tensor | None:
            past = recall(operations.to_frame(small).cpu().numpy()) if recall else None
            return operations.to_image(torch.tensor(np.dstack(past), device=self._device)) if past else None

        # Particles are found at 8 bits, and what is taken away leaves the finer bits alone.
        coarse = operations.to_levels(image)
        return (
            image + (operations.restore(self._network, coarse, aligned if recall else None) - coarse)
        ).clamp(0, 1)


class TorchBackend:
    """Images are 1x3xHxW tensors in 0..1."""

    def __init__(self, device: str) -> None:
        self._device = torch.device(device)
        self._pinned = self._device.type == "cuda"

    def load(self, weights: Path) -> TorchNetwork:
        return TorchNetwork(load_network(weights), self._device)

    def upload(self, rgb: Pixels) -> Tensor:
        # Before 2.3, torch has no uint16.
        dtype = torch.uint8 if rgb.dtype == np.uint8 else torch.int32
        staged = torch.empty(rgb.shape, dtype=dtype, pin_memory=self._pinned)
        staged.numpy()[:] = rgb
        return operations.to_image(staged.to(self._device, non_blocking=True), np.iinfo(rgb.dtype).max)

    def download(self, image: Tensor, dtype: DTypeLike) -> Pixels:
        frame = operations.to_frame(image, 256 ** np.dtype(dtype).itemsize - 1)
        # astype copies, which frees the pinned buffer for reuse however long the caller keeps its frames.
        staged = torch.empty(frame.shape, dtype=frame.dtype, pin_memory=self._pinned)
        return staged.copy_(frame).numpy().astype(dtype)

    def survey(self, image: Tensor) -> Survey:
        shrunk, patches = operations.shrink_to_survey(image), operations.sharpness_patches(image)
        return Survey(shrunk[0].permute(1, 2, 0).contiguous().cpu().numpy(), patches[0, 0].cpu().numpy())

    def apply(self, correction: Correction[Floats], image: Tensor) -> Tensor:
        parts = (torch.tensor(part, device=self._device)[None] for part in correction)
        return apply_correction(Correction(*parts), image).clamp(0, 1)

    def blend(self, before: Tensor, after: Tensor, share: float) -> Tensor:
        return before.lerp(after, share).clamp(0, 1)
