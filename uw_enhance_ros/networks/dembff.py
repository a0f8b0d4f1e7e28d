"""DeMBFF-Net: denoising multiscale back-projection feature fusion."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.networks.backprojection import Trunk
from uw_enhance_ros.networks.base import Network
from uw_enhance_ros.networks.correction import CorrectionHead, Levels, Scene, zeroed


@dataclass(frozen=True)
class DeMBFFConfig:
    """The defaults are the paper's."""

    widths: Sequence[int] = (16, 32, 64, 128, 256)
    blocks: int = 3
    bottleneck: int = 18
    denoising: bool = True
    fusion: bool = True
    #: "pixels", "correction", or "both": pixels first, then a correction.
    predicts: str = "pixels"
    #: Cheaper layers: a 3x3 stem, 2x2 fusion and enlarging, leaky ReLU, and pixels predicted as a residual.
    slim: bool = False
    #: The trunk sees each square of this many pixels a side as one position.
    fold: int = 1
    thumbnail_fold: int = 4
    hidden: int = 256
    maps: bool = True
    #: The maps can also raise contrast against a wider surround, which leaves open water flat.
    surround: bool = False
    #: The stretch starts from quantiles that an object in a tenth of the view cannot reach.
    robust_levels: bool = False
    working_pixels: int | None = None
    #: For pixels that only take away particles, which add light. See `Network.floor_window`.
    floor_window: int | None = None


class DeMBFFNet(Network):
    architecture = "dembff"

    def __init__(self, config: DeMBFFConfig) -> None:
        super().__init__()
        if config.predicts not in ("pixels", "correction", "both"):
            raise ValueError(f"predicts must be pixels, correction or both, not {config.predicts!r}")
        self.config = config
        self.restores = config.predicts != "correction"
        self.corrects = config.predicts != "pixels"
        self.multiple = config.fold * 2 ** (len(config.widths) - 1)
        self.working_pixels = config.working_pixels
        self.floor_window = config.floor_window | 1 if config.floor_window else 0
        fine, coarse = config.widths[0], config.widths[-1]
        self.trunk = Trunk(
            config.widths,
            blocks=config.blocks,
            bottleneck=config.bottleneck,
            denoising=config.denoising,
            fusion=config.fusion,
            slim=config.slim,
        )
        if self.restores:
            kernel, folded = 3 if config.slim else 11, 3 * config.fold**2
            self.stem = nn.Conv2d(folded, fine, kernel, padding=kernel // 2)
            output = nn.Conv2d(fine, folded, 3, padding=1)
            self.pixels = zeroed(output) if config.slim else output
        if self.corrects:
            self.levels = Levels(robust=config.robust_levels)
            fold = config.thumbnail_fold
            self.thumbnail_stem = nn.Sequential(
                nn.Conv2d(6, 2 * fine, fold, fold), nn.LeakyReLU(0.2), nn.Conv2d(2 * fine, fine, 1)
            )
            self.head = CorrectionHead(
                fine=fine, coarse=coarse, hidden=config.hidden, surround=config.surround
            )

    def pixel_features(self, folded: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The encoder's and the decoder's features at each scale, the finest first."""
        encoded = self.trunk.encode(self.stem(folded * 4 - 2))
        return encoded, self.trunk.decode(encoded)

    def restore_folded(self, folded: Tensor) -> Tensor:
        _, decoded = self.pixel_features(folded)
        return 0.1 * self.pixels(decoded[0]) + (folded if self.config.slim else 0.5)

    def thumbnail_features(self, thumbnail: Tensor) -> tuple[list[Tensor], list[Tensor], Scene]:
        statistics, centre, span = self.levels(thumbnail)
        stretched = (thumbnail - centre[..., None]) / span[..., None]
        encoded = self.trunk.encode(self.thumbnail_stem(4 * torch.cat([thumbnail - 0.5, stretched], dim=1)))
        summary = self.head.summarise(statistics, encoded[-1])
        decoded = self.trunk.decode(
            [*encoded[:-1], encoded[-1] + self.head.context(summary)[..., None, None]]
        )
        return encoded, decoded, Scene(summary, centre, span)

    def judge(self, thumbnail: Tensor, patches: Tensor) -> tuple[Correction[Tensor], Tensor]:
        _, decoded, scene = self.thumbnail_features(thumbnail)
        return self.head(scene, decoded[0] if self.config.maps else None, thumbnail, patches)
