"""A model's work on tensors, in a form that ONNX can trace."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from uw_enhance_ros.correction import SURVEY, THUMBNAIL
from uw_enhance_ros.networks import Network
from uw_enhance_ros.pipeline.geometry import (
    CEILING_WINDOW,
    PEAK_ALLOWANCE,
    WIDEST_PARTICLE,
    area_taps,
    patch_lines,
    working_size,
)

TILE_OVERLAP = 96


def to_image(frame: Tensor, top: int = 255) -> Tensor:
    """HxWx3 whole numbers up to `top`, to 1x3xHxW in 0..1."""
    return frame.permute(2, 0, 1).contiguous()[None] / top


def to_frame(image: Tensor, top: int = 255) -> Tensor:
    levels = (image[0] * top).round().clamp(0, top)
    return (levels.byte() if top == 255 else levels.int()).permute(1, 2, 0).contiguous()


def to_levels(image: Tensor) -> Tensor:
    """Rounded to 8 bits, as on the CPU path. Averages often tie, so ties go up whatever the float error."""
    return (image * 255 + 0.01).round() / 255


# Cached, because a copy to a GPU waits for all the work before it.
@lru_cache(maxsize=16)
def _patch_lines(length: int, device: torch.device) -> Tensor:
    return torch.tensor(patch_lines(length), device=device)


@lru_cache(maxsize=16)
def _area_taps(length: int, shrunk: int, device: torch.device) -> list[Tensor]:
    return [torch.tensor(part, device=device) for part in area_taps(length, shrunk)]


def shrink_to_survey(image: Tensor) -> Tensor:
    # OpenCV's fixed-point resize, which training uses, comes out an eighth of a level low on average.
    return to_levels(F.interpolate(image, size=(SURVEY, SURVEY), mode="bilinear") - 0.125 / 255)


def sharpness_patches(image: Tensor) -> Tensor:
    rows, columns = (_patch_lines(int(length), image.device) for length in image.shape[2:])
    return image[:, 1:2].index_select(2, rows).index_select(3, columns)


def survey(image: Tensor) -> tuple[Tensor, Tensor]:
    """What a network predicts a correction from: the thumbnail and the patches."""
    return F.avg_pool2d(shrink_to_survey(image), SURVEY // THUMBNAIL), sharpness_patches(image)


def _shrink(image: Tensor, height: int, width: int) -> Tensor:
    lines, weights = _area_taps(int(image.shape[2]), height, image.device)
    image = (image[:, :, lines] * weights[..., None]).sum(dim=2)
    lines, weights = _area_taps(int(image.shape[3]), width, image.device)
    return (image[..., lines] * weights).sum(dim=3)


def _brightest(image: Tensor, side: int) -> Tensor:
    return F.max_pool2d(F.max_pool2d(image, (1, side), 1, (0, side // 2)), (side, 1), 1, (side // 2, 0))


def in_tiles(function: Callable[[Tensor], Tensor], image: Tensor, tile: int) -> Tensor:
    """`function` over overlapping tiles that fade into each other."""
    height, width = image.shape[2:]
    if max(height, width) <= tile:
        return function(image)

    def spans(length: int) -> list[tuple[slice, Tensor]]:
        count = max(-(-(length - TILE_OVERLAP) // (tile - TILE_OVERLAP)), 1)
        size = -(-(length + (count - 1) * TILE_OVERLAP) // count)
        steps = torch.arange(size, device=image.device) + 0.5
        fade = (steps.minimum(steps.flip(0)) / TILE_OVERLAP).clamp(max=1) ** 2
        return [
            (slice(start, start + size), fade) for start in np.linspace(0, length - size, count).astype(int)
        ]

    total, weights = torch.zeros_like(image), torch.zeros_like(image[:, :1])
    for rows, fade_down in spans(height):
        for columns, fade_across in spans(width):
            weight = fade_down[:, None] * fade_across
            total[..., rows, columns] += weight * function(image[..., rows, columns])
            weights[..., rows, columns] += weight
    return total.div_(weights)


def restore(
    network: Network, image: Tensor, recall: Callable[[Tensor], Tensor | None] | None = None
) -> Tensor:
    """The restored image, at any size. `recall` is the backend's Recall, with the past along the channels."""

    def padded(part: Tensor) -> Tensor:
        height, width = (int(length) for length in part.shape[2:])
        grown = F.pad(part, (0, -width % network.multiple, 0, -height % network.multiple), mode="replicate")
        with torch.autocast("cuda", dtype=torch.float16, enabled=part.is_cuda):
            restored = (
                network.restore_moving(grown[:, :3], grown[:, 3:]) if recall else network.restore(grown)
            )
        restored = restored[..., :height, :width].float().clamp(0, 1)
        if recall:
            restored = restored.maximum(
                _brightest(-_brightest(-part[:, :3], WIDEST_PARTICLE), WIDEST_PARTICLE)
            )
        elif network.floor_window:
            restored = restored.maximum(-_brightest(-part, network.floor_window))
        if network.sees_past and not recall:
            restored = restored.minimum(_brightest(part, CEILING_WINDOW))
        return restored

    size = (int(image.shape[2]), int(image.shape[3]))
    working = working_size(*size, network.working_pixels)
    small = image if working == size else to_levels(_shrink(image, *working))
    if not recall:
        clean = to_levels(in_tiles(padded, image, network.tile) if working == size else padded(small))
    elif (past := recall(small)) is None:
        return image
    else:
        clean = to_levels(padded(torch.cat([small, past], dim=1)))
    if working == size:
        return clean
    background = F.interpolate(clean, size=size, mode="bilinear")
    allowed = F.interpolate(PEAK_ALLOWANCE * (small - clean), size=size, mode="bilinear")
    # A pixel moves towards the background and never past it, so removal leaves no dark hole.
    return to_levels(image - (image - background).maximum(allowed.clamp(max=0)).minimum(allowed.clamp(min=0)))
