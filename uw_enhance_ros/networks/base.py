"""What the pipeline and the training loop may ask of any network."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F

from uw_enhance_ros.correction import MOTION_FOLD, Correction, Traits
from uw_enhance_ros.networks.motion import evidence, take_away


class Network(nn.Module):
    """Images are Nx3xHxW in 0..1. A network restores pixels, predicts a correction, or does both in turn."""

    architecture: str
    config: Any
    restores: bool = False
    corrects: bool = False
    #: `restore` needs a height and width that are multiples of this.
    multiple: int = 1
    #: Larger frames are restored at about this many pixels. None means always at full size.
    working_pixels: int | None = None
    #: No pixel comes out darker than the darkest in a square of this odd side around it. 0 sets no floor.
    floor_window: int = 0
    #: In a stream it also sees earlier frames, and only darkens. In a still, it never makes a pixel brighter
    #: than all its neighbours.
    sees_past: bool = False
    #: Frames wider or taller than this are restored in tiles, to bound memory.
    tile: int = 1280

    @property
    def fold(self) -> int:
        return self.config.fold

    @property
    def traits(self) -> Traits:
        sizes = self.fold, self.multiple, self.working_pixels, self.floor_window
        return Traits(self.restores, self.corrects, *sizes, self.sees_past)

    def restore(self, image: Tensor) -> Tensor:
        return F.pixel_shuffle(self.restore_folded(F.pixel_unshuffle(image, self.fold)), self.fold)

    def restore_folded(self, folded: Tensor) -> Tensor:
        """The same, with each square of `fold` pixels a side laid out along the channels."""
        raise NotImplementedError

    def restore_moving(self, image: Tensor, past: Tensor) -> Tensor:
        """`past` holds PAST_FRAMES images along its channels."""
        gates = self.gates(F.pixel_unshuffle(evidence(image, past), MOTION_FOLD))
        return take_away(image, past, F.pixel_shuffle(gates, MOTION_FOLD))

    def gates(self, seen: Tensor) -> Tensor:
        """From folded `evidence` to the folded gates of `take_away`."""
        raise NotImplementedError

    def predict(self, thumbnail: Tensor, patches: Tensor) -> Correction[Tensor]:
        return self.judge(thumbnail, patches)[0]

    def judge(self, thumbnail: Tensor, patches: Tensor) -> tuple[Correction[Tensor], Tensor]:
        """The correction, and the log odds that the colours need one."""
        raise NotImplementedError
