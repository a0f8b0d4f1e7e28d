"""The part of a frame that is scene. The rest sways nothing, and passes unchanged."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.correction import PATCH, PATCHES, SURVEY, THUMBNAIL
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame, Pixels
from uw_enhance_ros.pipeline.borders import BLACK, Box, black_rims, inside_bars
from uw_enhance_ros.pipeline.geometry import patch_lines
from uw_enhance_ros.pipeline.mask import Mask
from uw_enhance_ros.pipeline.survey import Survey

#: Within a rim's coarse outline, pixels up to this level are rim, with a codec's ringing.
RIM_LEVEL = 2 * BLACK


def _coarse(hidden: Frame) -> NDArray[np.bool_]:
    """The thumbnail's cells that hold or touch anything hidden."""
    grown = cv2.dilate(hidden, np.ones((3, 3), np.uint8)).astype(np.float32)
    return np.asarray(cv2.resize(grown, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA) > 0)


@dataclass(frozen=True)
class _Masked:
    """A mask within one box of one size of frame."""

    box: Box
    hidden: Frame
    cells: NDArray[np.bool_]


@lru_cache(maxsize=8)
def _masked(mask: Mask, height: int, width: int, bounds: tuple[int, int, int, int] | None) -> _Masked:
    """`bounds` are the top, bottom, left and right of the box. None fits it to the mask."""
    hidden = mask.hidden(height, width)
    if bounds is None:
        left, top, across, down = cv2.boundingRect(~hidden)
        if not across:
            raise EnhanceError(f"the mask leaves no pixel of a {width}x{height} frame")
        bounds = top, top + down, left, left + across
    box = slice(*bounds[:2]), slice(*bounds[2:])
    return _Masked(box, hidden[box].copy(), _coarse(hidden[box]))


@dataclass(frozen=True)
class Scene:
    """Stages get the frame cut to `box`, and all else here is within that."""

    box: Box = (slice(None), slice(None))
    size: tuple[int, int] = (0, 0)
    masked: _Masked | None = None
    rims: Frame | None = None
    #: The height and width of the frame before it was cut.
    whole: tuple[int, int] = (0, 0)

    @cached_property
    def hidden_cells(self) -> NDArray[np.bool_] | None:
        """THUMBNAIL x THUMBNAIL, true where a cell is not all scene. None if all of them are, or none."""
        parts = [self.masked.cells] if self.masked else []
        if self.rims is not None:
            parts.append(cv2.resize(self.rims, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA) > 0)
        cells = np.any(parts, axis=0)
        return np.asarray(cells) if cells.any() and not cells.all() else None

    def samples(self, rgb: Pixels, side: int) -> Pixels:
        """Nx3 pixels of the scene, from a lattice of `side` a side, which divides THUMBNAIL."""
        small = cast(Pixels, cv2.resize(rgb, (side, side), interpolation=cv2.INTER_NEAREST_EXACT))
        if self.hidden_cells is not None:
            seen = ~self.hidden_cells.reshape(side, THUMBNAIL // side, side, -1).any(axis=(1, 3))
            if seen.any():
                return small[seen]
        return small.reshape(-1, 3)

    def patched(self, survey: Survey) -> Survey:
        """The survey, with the scene mirrored over whatever is not scene."""
        hidden = self.hidden_cells
        if hidden is None:
            return survey
        _, labels = cv2.distanceTransformWithLabels(
            hidden.astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        own = np.indices(hidden.shape)
        nearest = np.array(np.nonzero(~hidden)).take(labels.astype(int) - 1, axis=1)
        mirrored = (2 * nearest - own).clip(0, THUMBNAIL - 1)
        sources = np.where(hidden[tuple(mirrored)], nearest, mirrored)[:, hidden]
        shrunk = survey.shrunk.copy()
        blocks = shrunk.reshape(THUMBNAIL, SURVEY // THUMBNAIL, THUMBNAIL, -1).transpose(0, 2, 1, 3)
        blocks[hidden] = blocks[tuple(sources)]

        rows, columns = (patch_lines(length) * THUMBNAIL // length for length in self.size)
        spoilt = hidden[rows][:, columns].reshape(PATCHES, PATCH, PATCHES, PATCH).any(axis=(1, 3))
        patches = survey.patches.copy()
        squares = patches.reshape(PATCHES, PATCH, PATCHES, PATCH).transpose(0, 2, 1, 3)
        # With no square left, resize gives flat ones.
        squares[spoilt] = np.resize(squares[~spoilt], (int(spoilt.sum()), PATCH, PATCH))
        return Survey(shrunk, patches)

    def framed(self, enhanced: Pixels, raw: Pixels) -> Pixels:
        """The whole raw frame with its scene enhanced. `enhanced` is changed."""
        inside = raw[self.box]
        if self.masked:
            cv2.copyTo(inside, self.masked.hidden, enhanced)
        if self.rims is not None:
            darkest = RIM_LEVEL * np.iinfo(raw.dtype).max / 255
            outline = cv2.resize(self.rims, self.size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            dark = cv2.inRange(inside, np.zeros(3), np.full(3, darkest))
            cv2.copyTo(inside, cv2.bitwise_and(dark, outline), enhanced)
        if enhanced.shape == raw.shape:
            return enhanced
        whole = raw.copy()
        whole[self.box] = enhanced
        return whole


def find_scene(rgb: Pixels, mask: Mask | None) -> Scene:
    """Raises EnhanceError if the mask has another shape than the frame."""
    height, width = rgb.shape[:2]
    outer = _masked(mask, height, width, None).box if mask else (slice(0, height), slice(0, width))
    top, bottom, left, right = bounds = tuple(
        whole.start + end
        for whole, part in zip(outer, inside_bars(rgb[outer]), strict=True)
        for end in (part.start, part.stop)
    )
    box = slice(top, bottom), slice(left, right)
    masked = _masked(mask, height, width, bounds) if mask else None
    rims = black_rims(rgb[box], masked.hidden if masked else None)
    return Scene(box, (bottom - top, right - left), masked, rims, whole=(height, width))
