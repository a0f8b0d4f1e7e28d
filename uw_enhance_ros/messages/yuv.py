"""Video's planar YUV to and from RGB. FFmpeg's quick way is a level too dark, and its exact way is slow."""

import re
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.jit import kernel
from uw_enhance_ros.messages.types import Samples

if TYPE_CHECKING:
    from av import VideoFrame

_BT601 = 0.299, 0.114
#: Red's and blue's share of the luma, by FFmpeg's AVColorSpace, in which 2 is unspecified.
MATRICES = {1: (0.2126, 0.0722), 2: _BT601, 4: (0.3, 0.11), 5: _BT601, 6: _BT601, 7: (0.212, 0.087)}
MATRICES |= {9: (0.2627, 0.0593)}
_PLANAR = re.compile(r"yuv[aj]?4\d\dp(\d+le)?")
_FULL_RANGE = 2  # AVCOL_RANGE_JPEG


def is_planar(frame: "VideoFrame") -> bool:
    """Whether `to_rgb` and `fill` take this frame."""
    top_down = frame.planes[0].line_size > 0
    return bool(_PLANAR.fullmatch(frame.format.name)) and frame.colorspace in MATRICES and top_down


def to_rgb(frame: "VideoFrame", dtype: type[np.uint8] | type[np.uint16]) -> Samples:
    """By the frame's own matrix and range, over the full range of `dtype`."""
    peak, (height, width) = np.iinfo(dtype).max, (frame.height, frame.width)
    weights, (black, grey, _) = _from_rgb(frame, peak)
    (y_gain, _, v_red), (_, u_green, v_green), (_, u_blue, _) = np.linalg.inv(weights)
    terms = np.array([y_gain, v_red, u_green, v_green, u_blue, 0.5 - black * y_gain, grey, peak], np.float32)
    y, u, v = _planes(frame)
    columns = frame.planes[1].width
    paired = 2 * columns == width and 2 * len(u) >= height
    if not paired:  # a rare layout, in which each pixel then stands for a pair
        y = y[:, :width].repeat(2, 1)
        u, v = (
            cv2.resize(each[:, :columns], (width, height), interpolation=cv2.INTER_NEAREST) for each in (u, v)
        )
    rgb = np.empty((height, width * (3 if paired else 6)), dtype)
    _convert_pairs(y, u, v, terms, rgb)
    return rgb.reshape(height, width, -1) if paired else rgb.reshape(height, width, -1)[..., :3].copy()


def fill(frame: "VideoFrame", rgb: Samples) -> None:
    """Draw `rgb` into the frame, at its size and by its matrix. Its range must be the limited one."""
    weights, offsets = _from_rgb(frame, np.iinfo(rgb.dtype).max)
    terms = np.column_stack([weights, np.add(offsets, 0.5)]).astype(np.float32)
    for plane, samples, row in zip(frame.planes, _planes(frame), terms, strict=True):
        if rgb.shape[:2] != (plane.height, plane.width):
            rgb = cv2.resize(rgb, (plane.width, plane.height), interpolation=cv2.INTER_AREA)
        _weigh(np.ascontiguousarray(rgb).reshape(plane.height, -1), row, samples)


def _from_rgb(frame: "VideoFrame", peak: int) -> tuple[NDArray[np.float64], tuple[int, int, int]]:
    """The matrix and the offsets that give Y, U and V from RGB values up to `peak`."""
    level = 2 ** (frame.format.components[0].bits - 8)
    full = frame.color_range == _FULL_RANGE or "j" in frame.format.name
    black, lumas, chromas = (0, *[256 * level - 1] * 2) if full else (16 * level, 219 * level, 224 * level)
    red, blue = MATRICES[frame.colorspace]
    luma = np.array([red, 1 - red - blue, blue])
    u, v = ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)
    return np.array([luma * lumas, u * chromas, v * chromas]) / peak, (black, 128 * level, 128 * level)


def _planes(frame: "VideoFrame") -> list[Samples]:
    """With the padding at the end of their rows."""
    dtype = np.uint8 if frame.format.components[0].bits == 8 else np.uint16
    return [np.frombuffer(cast(bytes, plane), dtype).reshape(plane.height, -1) for plane in frame.planes[:3]]


@kernel
def _convert_pairs(y: Samples, u: Samples, v: Samples, terms: NDArray[np.float32], rgb: Samples) -> None:
    y_gain, v_red, u_green, v_green, u_blue, offset, grey, peak = terms
    zero, halved = np.float32(0), int(len(u) < len(y))
    for row in range(len(rgb)):
        ys, us, vs, out = y[row], u[row >> halved], v[row >> halved], rgb[row]
        for pair in range(len(out) // 6):
            cb, cr = np.float32(us[pair]) - grey, np.float32(vs[pair]) - grey
            for side in range(2):
                luma, at = np.float32(ys[2 * pair + side]) * y_gain + offset, 6 * pair + 3 * side
                out[at] = np.int32(min(max(luma + v_red * cr, zero), peak))
                out[at + 1] = np.int32(min(max(luma + u_green * cb + v_green * cr, zero), peak))
                out[at + 2] = np.int32(min(max(luma + u_blue * cb, zero), peak))


@kernel
def _weigh(rgb: Samples, terms: NDArray[np.float32], plane: Samples) -> None:
    red, green, blue, offset = terms
    for row in range(len(rgb)):
        values, out = rgb[row], plane[row]
        for x in range(len(values) // 3):
            r, g, b = np.float32(values[3 * x]), np.float32(values[3 * x + 1]), np.float32(values[3 * x + 2])
            out[x] = np.int32(r * red + g * green + b * blue + offset)
