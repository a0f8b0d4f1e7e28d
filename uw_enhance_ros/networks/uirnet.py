"""UIR-Net: a channel residual prior and unrolled proximal gradient descent, for marine snow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from uw_enhance_ros.correction import EVIDENCE, LEVEL_SCALE, MOTION_FOLD
from uw_enhance_ros.networks.base import Network
from uw_enhance_ros.networks.correction import zeroed
from uw_enhance_ros.networks.proximal import Handover, ProximalUNet, SlimBlock, conv3


@dataclass(frozen=True)
class UIRConfig:
    """The defaults are the paper's."""

    widths: Sequence[int] = (40, 60, 80, 100, 100)
    #: Every stage but the last has a U-Net.
    stages: int = 3
    prior: bool = True
    gradient_step: bool = True
    #: Cheaper layers, and none that makes a pixel depend on the whole frame.
    #: The first two widths must then be equal.
    slim: bool = False
    #: The network sees each square of this many pixels a side as one position.
    fold: int = 1
    working_pixels: int | None = None
    #: The widths of one more stage, which runs instead of the others when there are earlier frames.
    motion_widths: Sequence[int] | None = None


def channel_residual(image: Tensor) -> Tensor:
    """Equation 3. White particles add alike to every channel, so they vanish from it."""
    red, green, blue = image.split(int(image.shape[1]) // 3, dim=1)
    return red.maximum(green).maximum(blue) - red.minimum(green).minimum(blue)


class GradientStep(nn.Module):
    """Equation 8. Two residual blocks stand for the unknown degradation and its transpose."""

    def __init__(self, channels: int, *, slim: bool) -> None:
        super().__init__()
        hidden, kernel = (16, 1) if slim else (64, 3)
        self.degrade, self.transpose = (
            nn.Sequential(
                nn.Conv2d(channels, hidden, kernel, padding=kernel // 2),
                nn.ReLU(),
                zeroed(nn.Conv2d(hidden, channels, kernel, padding=kernel // 2)),
            )
            for _ in range(2)
        )
        self.step = nn.Parameter(torch.tensor(0.5))

    def forward(self, estimate: Tensor, observed: Tensor) -> Tensor:
        error = estimate + self.degrade(estimate) - observed
        return estimate - self.step * (error + self.transpose(error))


class ChannelAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv3(width, width), nn.PReLU(), conv3(width, width))
        self.gate = nn.Sequential(nn.Conv2d(width, width // 4, 1), nn.ReLU(), nn.Conv2d(width // 4, width, 1))

    def forward(self, x: Tensor) -> Tensor:
        features = self.body(x)
        return x + features * self.gate(features.mean(dim=(2, 3), keepdim=True)).sigmoid()


class SubspaceMerge(nn.Module):
    """Keeps of the previous stage's features the part that a few learned basis images span."""

    RANK = 8

    def __init__(self, width: int) -> None:
        super().__init__()
        self.basis = conv3(2 * width, self.RANK)
        self.merge = conv3(2 * width, width)

    def forward(self, x: Tensor, previous: Tensor) -> Tensor:
        # Gram-Schmidt gives the same projection as the usual matrix inverse, which ONNX lacks.
        basis: list[Tensor] = []
        for vector in self.basis(torch.cat([x, previous], dim=1)).flatten(2).float().split(1, dim=1):
            for earlier in basis:
                vector = vector - earlier * (vector * earlier).sum(dim=2, keepdim=True)
            basis.append(F.normalize(vector, dim=2, eps=1e-4))
        span = torch.cat(basis, dim=1).to(previous.dtype)
        projected = previous.flatten(2) @ span.transpose(1, 2) @ span
        return x + self.merge(torch.cat([x, projected.view_as(previous)], dim=1))


class Stage(nn.Module):
    """A gradient step, then a proximal mapping."""

    def __init__(self, config: UIRConfig, index: int) -> None:
        super().__init__()
        width, slim, cells = config.widths[0], config.slim, config.fold**2
        self.gradient = GradientStep(3 * cells, slim=slim) if config.gradient_step else None
        # The prior guides the first stage, whose features carry it on.
        self.takes_prior = config.prior and index == 0
        kernel = 1 if slim and index else 3
        self.embed = nn.Sequential(
            nn.Conv2d((4 if self.takes_prior else 3) * cells, width, kernel, padding=kernel // 2),
            nn.LeakyReLU(0.2) if slim else ChannelAttention(width),
        )
        self.merge = SubspaceMerge(width) if index and not slim else None
        last = index == config.stages - 1
        self.unet = None if last else ProximalUNet(config.widths, follows=index > 0, slim=slim)
        self.head = SlimBlock(width) if last else nn.Identity()
        kernel = 1 if slim else 3
        self.to_image = zeroed(nn.Conv2d(width, 3 * cells, kernel, padding=kernel // 2))

    def forward(
        self, estimate: Tensor, observed: Tensor, prior: Tensor, features: Tensor | None, handover: Handover
    ) -> tuple[Tensor, Tensor, Handover]:
        if self.gradient is not None:
            estimate = self.gradient(estimate, observed)
        x = self.embed(torch.cat([estimate, prior], dim=1) if self.takes_prior else estimate)
        if features is not None:
            x = x + features if self.merge is None else self.merge(x, features)
        if self.unet is not None:
            x, handover = self.unet(x, handover)
        x = self.head(x)
        return observed + self.to_image(x), x, handover


class MotionStage(nn.Module):
    """Steps from a picture without its new light, and then decides how much of that light is snow."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.cells = MOTION_FOLD**2
        self.gradient = GradientStep(self.cells, slim=True)
        self.embed = nn.Conv2d(EVIDENCE * self.cells, widths[0], 1)
        self.embed_estimate = nn.Conv2d(self.cells, widths[0], 1, bias=False)
        self.unet = ProximalUNet(widths, follows=False, slim=True)
        self.gates = zeroed(nn.Conv2d(widths[0], 2 * self.cells, 1))

    def forward(self, seen: Tensor) -> Tensor:
        brightness, new_green = seen[:, : self.cells], seen[:, 3 * self.cells : 4 * self.cells]
        estimate = self.gradient(brightness - new_green, brightness)
        x = F.leaky_relu(self.embed(seen) + self.embed_estimate(estimate), 0.2)
        gates = self.gates(self.unet(x, [])[0])
        # Unbounded in training: a gate that saturates shuts on all snow at once, and never reopens.
        return gates if self.training else gates.clamp(0, 1)


class UIRNet(Network):
    architecture = "uirnet"
    restores = True

    def __init__(self, config: UIRConfig) -> None:
        super().__init__()
        if config.slim and config.widths[0] != config.widths[1]:
            raise ValueError("a slim UIR-Net needs its first two widths equal")
        self.config = config
        self.multiple = config.fold * 2 ** (len(config.widths) - 2)
        self.working_pixels = config.working_pixels
        if config.slim:
            self.floor_window = 41  # Snow only adds light, and this is wider than any particle.
        else:
            self.tile = 384
        self.stages = nn.ModuleList(Stage(config, index) for index in range(config.stages))
        if widths := config.motion_widths:
            if widths[0] != widths[1] or not config.working_pixels:
                raise ValueError("motion_widths needs its first two equal, and working_pixels")
            self.sees_past, self.motion = True, MotionStage(widths)
            self.multiple = math.lcm(self.multiple, MOTION_FOLD * 2 ** (len(widths) - 2))

    def gates(self, seen: Tensor) -> Tensor:
        return self.motion(seen)

    def restore_folded(self, folded: Tensor) -> Tensor:
        observed = (folded - 0.5) * LEVEL_SCALE
        prior = channel_residual(observed)
        estimate, features = observed, None
        handover: Handover = []
        for stage in self.stages:
            estimate, features, handover = stage(estimate, observed, prior, features, handover)
        return estimate / LEVEL_SCALE + 0.5
