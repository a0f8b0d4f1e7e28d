"""What a run minimises. Each objective holds the network that it trains."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from training.batches import Batch
from training.losses import WeightedLoss
from training.recipe import Recipe
from uw_enhance_ros.networks import Network
from uw_enhance_ros.networks.correction import apply_correction


class Objective(nn.Module):
    network: Network


class Supervised(Objective):
    """The distance from the network's output to the target."""

    def __init__(self, network: Network, recipe: Recipe) -> None:
        super().__init__()
        self.network = network
        self.loss = WeightedLoss(recipe.loss)
        self.sampling, self.weights = recipe.sampling, recipe.loss

    def forward(self, batch: Batch) -> Tensor:
        if "past" in batch:
            return self._stills_and_videos(batch)
        if self.sampling.pixel_window:
            # Under one loss, colour errors drown the signal from which pixels learn.
            return self._pixels_alone(batch) + self._corrected(batch["colours"], batch)
        output = self.network.restore(batch["input"]) if self.network.restores else batch["input"]
        if "second_thumbnail" in batch:
            return self._in_two_views(output, batch)
        return (
            self._corrected(output, batch) if self.network.corrects else self._score(output, batch["target"])
        )

    def _stills_and_videos(self, batch: Batch) -> Tensor:
        moving, output = batch["moving"], batch["input"].clone()
        if moving.any():
            output[moving] = self.network.restore_moving(
                batch["input"][moving], batch["past"][moving]
            ).float()
        if not moving.all():
            output[~moving] = self.network.restore(batch["input"][~moving]).float()
        return self._score(output, batch["target"])

    def _pixels_alone(self, batch: Batch) -> Tensor:
        # Windows with nothing to remove teach little, so only some are run.
        chosen = (batch["input"] != batch["plain"]).flatten(1).any(dim=1)
        chosen[::3] = True
        return self._score(self.network.restore(batch["input"][chosen]), batch["plain"][chosen])

    def _corrected(self, image: Tensor, batch: Batch) -> Tensor:
        correction, log_odds = self.network.judge(batch["thumbnail"], batch["patches"])
        output = apply_correction(correction, image.float(), batch["grid"])
        # A gate that shuts early on a whole task gets no gradient from the pictures, and would stay shut.
        needed = (batch.get("colours", batch["input"]) != batch["target"]).flatten(1).any(dim=1)
        gate = F.binary_cross_entropy_with_logits(log_odds.float(), needed.float())
        return (
            self._score(self._interiors(output), self._interiors(batch["target"])) + self.weights.gate * gate
        )

    def _in_two_views(self, image: Tensor, batch: Batch) -> Tensor:
        """Both views are held to the target as well: agreement alone is met by painting all one colour."""
        thumbnails, grids = (torch.cat([batch[key], batch[f"second_{key}"]]) for key in ("thumbnail", "grid"))
        correction = self.network.predict(thumbnails, batch["patches"].repeat(2, 1, 1, 1))
        first, second = apply_correction(correction, image.float().repeat(2, 1, 1, 1), grids).chunk(2)
        second = torch.where(batch["hidden"] > 0, first, second)
        first, second, target = map(self._interiors, (first, second, batch["target"]))
        score = self._score(torch.cat([first, second]), target.repeat(2, 1, 1, 1))
        return score + self.weights.agreement * F.l1_loss(first.clamp(0, 1), second.clamp(0, 1))

    def _score(self, output: Tensor, target: Tensor) -> Tensor:
        # Scored as clamped, but with the gradient let through, so that an overshoot can still come back.
        return self.loss(output + (output.clamp(0, 1) - output).detach(), target)

    def _interiors(self, windows: Tensor) -> Tensor:
        """Without each window's outer pixels, which sharpening mixes with the next window's."""
        lattice, window = self.sampling.lattice, self.sampling.window
        split = windows.reshape(-1, 3, lattice, window, lattice, window)
        return split[:, :, :, 1:-1, :, 1:-1].flatten(4).flatten(2, 3)
