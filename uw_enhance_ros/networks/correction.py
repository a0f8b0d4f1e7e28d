"""A colour, contrast and blur correction: predicted from a thumbnail, applied at any size."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from uw_enhance_ros.correction import CURVE_POINTS, PATCH, PATCHES, THUMBNAIL, Correction


def mix(matrix: Tensor, image: Tensor) -> Tensor:
    return (matrix @ image.flatten(2)).view_as(image)


def follow_curves(curves: Tensor, image: Tensor) -> Tensor:
    position = image.flatten(2).clamp(0, 1) * (CURVE_POINTS - 1)
    below = position.detach().floor().clamp(max=CURVE_POINTS - 2)
    index = below.long()
    slopes = curves[..., 1:] - curves[..., :-1]
    return (curves.gather(2, index) + slopes.gather(2, index) * (position - below)).view_as(image)


def blur(image: Tensor) -> Tensor:
    """The 3x3 binomial filter, with the edge pixel repeated."""
    padded = F.pad(image, (1, 1, 1, 1), mode="replicate")
    rows = padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def surround(cells: Tensor) -> Tensor:
    """A Gaussian over a square map, with a sigma of a twentieth of its side."""
    side = int(cells.shape[3])
    places = torch.arange(side, device=cells.device, dtype=cells.dtype) * (20 / side)
    weights = (-((places[:, None] - places) ** 2) / 2).softmax(dim=1)
    return weights @ cells @ weights.T


def apply_correction(correction: Correction[Tensor], image: Tensor, grid: Tensor | None = None) -> Tensor:
    """The corrected image, unclamped. If it is only part of a frame, `grid` says where its pixels lie."""
    sharpened = image + mix(correction.sharpen, image - blur(image))
    toned = mix(correction.matrix, follow_curves(correction.curves, sharpened))
    if grid is None:
        maps = F.interpolate(correction.maps, size=image.shape[2:], mode="bilinear")
    else:
        maps = F.grid_sample(correction.maps, grid, padding_mode="border", align_corners=False)
    gain, offset = maps.split(3, dim=1)
    return gain * toned + offset


class Levels(nn.Module):
    """A thumbnail's colour statistics, and the per-channel stretch that they suggest."""

    SHARES = (0.002, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.998)
    WIDTH = 3 * 2 * len(SHARES) + 9

    def __init__(self, *, robust: bool) -> None:
        super().__init__()
        # Which quantiles the stretch starts from, and how far it reaches beyond them.
        self.rank, self.reach = (2, 1.8) if robust else (1, 1.15)

    def forward(self, thumbnail: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Statistics, and each channel's centre and span."""
        pixels = thumbnail[:, :, ::2, ::2].flatten(2)
        count = (THUMBNAIL // 2) ** 2
        ordered = pixels.sort(dim=2).values
        # One by one, because a list of indices would be copied to a GPU, which waits for it.
        quantiles = torch.stack([ordered[..., round(share * (count - 1))] for share in self.SHARES], dim=2)
        low, high = quantiles[..., self.rank, None], quantiles[..., -1 - self.rank, None]
        # The floor keeps a nearly empty channel from being stretched into noise and bands.
        span = ((self.reach * (high - low)) ** 2 + 0.15**2).sqrt()
        spread = (pixels - pixels.mean(dim=2, keepdim=True)) / span
        covariance = spread @ spread.transpose(1, 2) / count
        parts = [quantiles * 4 - 2, (quantiles + 0.02).log() + 1.5, covariance * 20]
        return torch.cat([part.flatten(1) for part in parts], dim=1), (low + high) / 2, span


class Sharpness(nn.Module):
    """How much contrast full-size patches hold at each fine scale, and how much of it is noise."""

    WIDTH = 12

    def forward(self, patches: Tensor) -> Tensor:
        squares = patches.view(-1, PATCHES, PATCH, PATCHES, PATCH).transpose(2, 3).flatten(1, 2)

        def bend(x: Tensor, lag: int) -> Tensor:
            return x[..., : -2 * lag] - 2 * x[..., lag:-lag] + x[..., 2 * lag :]

        both_ways = torch.cat([squares, squares.transpose(2, 3)], dim=2)
        bands = [bend(both_ways, lag) for lag in (1, 2, 4)]
        bands.append(bend(bend(squares, 1).transpose(2, 3), 1))
        energy = torch.stack([band.abs().mean(dim=(2, 3)) for band in bands], dim=1) + 0.002
        # Ordered from the busiest patches, which show blur, to the flattest, which show noise.
        means = [(energy**2).mean(dim=2).log() / 2, energy.log().mean(dim=2), -(1 / energy).mean(dim=2).log()]
        levels = torch.stack(means, dim=1)
        return torch.cat([levels[..., :1] + 4, (levels[..., 1:] - levels[..., :1]) * 3], dim=2).flatten(1)


def zeroed(layer: nn.Linear | nn.Conv2d) -> nn.Module:
    """An output layer that starts by changing nothing."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    layer.__dict__["is_output"] = True  # Optimisers treat output layers apart.
    return layer


class Scene(NamedTuple):
    """What is known of the frame as a whole."""

    summary: Tensor
    centre: Tensor
    span: Tensor


class CorrectionHead(nn.Module):
    """Turns a trunk's features into a Correction."""

    KNOTS = 9

    def __init__(self, *, fine: int, coarse: int, hidden: int, surround: bool) -> None:
        super().__init__()
        self.surround = surround
        self.summary = nn.Sequential(
            nn.Linear(Levels.WIDTH + 2 * coarse, hidden), nn.SiLU(), nn.Linear(hidden, hidden), nn.SiLU()
        )
        self.context = nn.Linear(hidden, coarse)
        self.sizes = [1, 3, 3 * 2 * self.KNOTS, 9]
        self.tone = zeroed(nn.Linear(hidden, sum(self.sizes)))
        self.local = zeroed(nn.Conv2d(fine, 12 if surround else 9, 3, padding=1))
        self.sharpness = Sharpness()
        self.scene = nn.Linear(hidden, 16)
        self.focus = nn.Sequential(
            nn.Linear(Sharpness.WIDTH + 16, 64),
            nn.SiLU(),
            nn.Linear(64, 64),
            nn.SiLU(),
            zeroed(nn.Linear(64, 10)),
        )

    def summarise(self, statistics: Tensor, coarse: Tensor) -> Tensor:
        pooled = torch.cat([coarse.mean(dim=(2, 3)), coarse.amax(dim=(2, 3))], dim=1)
        # A few thousand scenes are easy to learn by heart.
        return self.summary(torch.cat([statistics, F.dropout(pooled, 0.2, self.training)], dim=1))

    def forward(
        self, scene: Scene, fine: Tensor | None, thumbnail: Tensor, patches: Tensor
    ) -> tuple[Correction[Tensor], Tensor]:
        summary, centre, span = scene
        gate, stretch, knots, mixing = self.tone(summary).split(self.sizes, dim=1)
        # One gate over every colour change lets a good image through untouched.
        log_odds = 2 * gate + 1
        need = log_odds.sigmoid()[..., None]
        eye = torch.eye(3, device=summary.device)

        level = torch.linspace(0, 1, CURVE_POINTS, device=summary.device).expand(1, 3, -1)
        stretched = (level - centre) / span + 0.5
        positions = torch.stack([level.expand_as(stretched), stretched.clamp(0, 1)], dim=3) * (self.KNOTS - 1)
        hats = (1 - (positions[..., None] - torch.arange(self.KNOTS, device=level.device)).abs()).relu()
        bends = (hats.flatten(3) * knots.view(-1, 3, 1, 2 * self.KNOTS)).sum(dim=3)
        stretching = (0.5 + 0.5 * stretch[..., None]) * (stretched.clamp(-0.1, 1.1) - level)
        curves = level + need * (stretching + 0.1 * bends)
        matrix = eye + need * 0.2 * mixing.view(-1, 3, 3)

        toned = mix(matrix, follow_curves(curves, F.avg_pool2d(thumbnail, 2)))
        if fine is None:
            maps = torch.cat([torch.ones_like(toned), torch.zeros_like(toned)], dim=1)
        else:
            local = F.interpolate(self.local(fine), size=toned.shape[2:], mode="bilinear") * need[..., None]
            gain, contrast, offset = (0.25 * local[:, :9]).split(3, dim=1)
            # Contrast pivots on the local mean, so that it leaves brightness alone.
            gain, offset = 1 + gain + contrast, 0.4 * offset - contrast * toned
            if self.surround:
                gain, offset = gain + local[:, 9:], offset - local[:, 9:] * surround(toned)
            maps = torch.cat([gain, offset], dim=1)

        amount, crossed = self.focus(torch.cat([self.sharpness(patches), self.scene(summary)], dim=1)).split(
            [1, 9], 1
        )
        sharpen = 2 * amount[..., None] * eye + need * 0.5 * crossed.view(-1, 3, 3)
        return Correction(sharpen, curves, matrix, maps), log_odds[:, 0]
