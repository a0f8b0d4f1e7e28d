"""The user's mask: a picture that is black where the frame is not scene."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.errors import EnhanceError, one_line
from uw_enhance_ros.frames import Frame, check_size

MaskSource = str | os.PathLike[str] | NDArray[np.generic]
#: Up to this share of the mask's brightest level is black, which allows for JPEG.
BLACK = 0.1
#: Shapes may differ by this share, as rounding makes them when a picture is resized.
SHAPE_TOLERANCE = 0.02


def _read(path: Path) -> NDArray[np.generic]:
    from PIL import Image

    try:
        with Image.open(os.path.expanduser(path)) as picture:  # noqa: PTH111 (pathlib raises on an unknown ~user)
            check_size(*picture.size)
            return np.asarray(picture if picture.mode[0] in "IF" else picture.convert("RGBA"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise EnhanceError(f"the mask {path} cannot be read as a picture: {one_line(error)}") from error


class Mask:
    """Raises EnhanceError for a source that is not a picture, or that is black all over."""

    def __init__(self, source: MaskSource) -> None:
        if not isinstance(source, str | os.PathLike | np.ndarray):
            raise EnhanceError(f"mask must be a picture's path or an array, not {type(source).__name__}")
        self.source = source
        self._name = "the mask" if isinstance(source, np.ndarray) else f"the mask {source}"
        levels = source if isinstance(source, np.ndarray) else _read(Path(source))
        if levels.ndim not in (2, 3) or levels.dtype.kind not in "buif" or not levels.size:
            raise EnhanceError(f"{self._name} must be an HxW or HxWxC array of numbers, not {levels.shape}")
        planes = np.atleast_3d(levels)
        brightness = planes[..., :3].max(axis=2)
        seen = brightness > BLACK * brightness.max()
        if planes.shape[2] == 4:
            # On a transparent layer, either the scene is painted white or the rest is painted black.
            painted = planes[..., 3] > planes[..., 3].max() / 2
            seen = np.where(painted, seen, not seen[painted].all())
        if not seen.any():
            raise EnhanceError(f"{self._name} is black all over, which leaves no scene")
        self._hidden = (~seen).astype(np.uint8) * np.uint8(255)

    def hidden(self, height: int, width: int) -> Frame:
        """For a frame of this size, 255 where it is not scene. Raises EnhanceError if its shape differs."""
        rows, columns = self._hidden.shape
        if abs(columns * height / (rows * width) - 1) > max(SHAPE_TOLERANCE, 0.5 / min(rows, columns)):
            raise EnhanceError(
                f"{self._name} is {columns}x{rows}, and the frame is {width}x{height}: "
                "draw the mask over one of this camera's frames, or at any size with the same shape"
            )
        return np.asarray(cv2.resize(self._hidden, (width, height)) > 127, np.uint8) * np.uint8(255)
