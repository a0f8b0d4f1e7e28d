"""UIR-Net in a stream: what it sees of earlier frames, and what it may take away.

It can only remove light that was not there before, so what lies still is safe whatever it learns.
"""

import torch
from torch import Tensor

from uw_enhance_ros.correction import CHANGE_SCALE, LEVEL_SCALE, PAST_FRAMES


def evidence(image: Tensor, past: Tensor) -> Tensor:
    """EVIDENCE planes: the brightness, the prior, each channel's new light, and each frame's change."""
    changes = [image - frame for frame in past.chunk(PAST_FRAMES, dim=1)]
    prior = image.amax(dim=1, keepdim=True) - image.amin(dim=1, keepdim=True)
    levels = torch.cat([image.mean(dim=1, keepdim=True) - 0.5, prior], dim=1)
    moving = [
        changes[0].minimum(changes[1]).relu(),
        *(change.mean(dim=1, keepdim=True) for change in changes),
    ]
    return torch.cat([levels * LEVEL_SCALE, torch.cat(moving, dim=1) * CHANGE_SCALE], dim=1)


def take_away(image: Tensor, past: Tensor, gates: Tensor) -> Tensor:
    """The two gates are shares of the light that neither aligned frame had, and of what only one had."""
    recent, older = ((image - frame).relu() for frame in past.chunk(PAST_FRAMES, dim=1)[:2])
    return image - gates[:, :1] * recent.minimum(older) - gates[:, 1:] * (recent - older).abs()
