"""The per-pixel work: a height map and upright pictures, seen in perspective through water.

The camera looks along y with its horizon high in the frame, so a column of pixels is a vertical plane.
Things are drawn from front to back, and a pixel that is already covered costs nothing more.
"""

from typing import NamedTuple

import cv2
import numpy as np

from uw_enhance_ros.jit import inlined, kernel
from uw_enhance_ros.simulate.dive import life
from uw_enhance_ros.simulate.dive.seabed import CELLS, TEXELS, TILE

NEAR, FAR = 1.0, 12.0  # metres
RANGES = 1024  # rows in a water table, from 0 to FAR
LEVELS = 6
CAUSTIC_TEXELS = 512
CAUSTIC_SCALE = CAUSTIC_TEXELS / 3.0  # texels a metre


class View(NamedTuple):
    x: float  # metres; x and y are positive
    y: float
    z: float
    focal: float  # pixels
    centre: float  # the column straight ahead
    horizon: float  # the row straight ahead


class Light(NamedTuple):
    water: np.ndarray  # by range: RGB transmission, RGB backscatter, strength of the caustics
    glow: np.ndarray  # by pixel: a gain on the backscatter
    caustics: np.ndarray


class Pictures(NamedTuple):
    texels: np.ndarray  # by picture: its mipmaps
    spans: np.ndarray  # by picture and row: where its ink starts and ends, from -0.5 to 0.5


def mipmaps(rgba: np.ndarray) -> np.ndarray:
    """A square picture and its ever smaller copies, end to end, one number a texel."""
    levels = [rgba]
    for _ in range(LEVELS - 1):
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return np.concatenate([level.view(np.uint32).ravel() for level in levels])


def pack(pictures: list[np.ndarray]) -> Pictures:
    ink = np.stack([cv2.dilate(rgba[..., 3], np.ones((5, 5), np.uint8)) > 0 for rgba in pictures])
    spans = (
        np.stack([ink.argmax(axis=2), life.SIZE - ink[..., ::-1].argmax(axis=2)], axis=2) / life.SIZE - 0.5
    )
    return Pictures(np.stack([mipmaps(rgba) for rgba in pictures]), spans * ink.any(axis=2, keepdims=True))


@kernel
def _level(size: int, texels_a_pixel: float) -> tuple[int, int]:
    """Where the copy that will not shimmer starts, and its size."""
    start = 0
    for _ in range(LEVELS - 1):
        if texels_a_pixel < 1.5:
            break
        start, size, texels_a_pixel = start + size * size, size >> 1, texels_a_pixel / 2
    return start, size


@kernel
def _mix(first: int, second: int, weight: int) -> int:
    """Blend the four bytes of two texels at once, two to a multiplication."""
    even = ((first & 0xFF00FF) * (256 - weight) + (second & 0xFF00FF) * weight) >> 8
    odd = (first >> 8 & 0xFF00FF) * (256 - weight) + (second >> 8 & 0xFF00FF) * weight
    return even & 0xFF00FF | odd & 0xFF00FF00


@inlined
def _sample(texels: np.ndarray, start: int, size: int, across: float, down: float) -> int:
    """Bilinear, wrapping at 0 and 1."""
    u, v = int(across * (size << 8)) - 128, int(down * (size << 8)) - 128
    left, right = u >> 8 & size - 1, (u >> 8) + 1 & size - 1
    top, bottom = start + (v >> 8 & size - 1) * size, start + ((v >> 8) + 1 & size - 1) * size
    upper = _mix(texels[np.uint32(top + left)], texels[np.uint32(top + right)], u & 255)
    lower = _mix(texels[np.uint32(bottom + left)], texels[np.uint32(bottom + right)], u & 255)
    return _mix(upper, lower, v & 255)


@inlined
def _caustic(caustics: np.ndarray, x: float, y: float) -> float:
    return caustics[int(y * CAUSTIC_SCALE) & CAUSTIC_TEXELS - 1, int(x * CAUSTIC_SCALE) & CAUSTIC_TEXELS - 1]


@kernel
def ground_ranges(height: np.ndarray, view: View, rows: int, columns: int) -> np.ndarray:
    """How far ahead each pixel meets the seabed, or FAR."""
    ranges = np.full((rows, columns), FAR, np.float32)
    unfilled = np.full(columns, rows - 1)
    last_row = np.full(columns, 1e6)
    ahead = last_ahead = NEAR
    while ahead < FAR:
        scale = view.focal / ahead
        v = (view.y + ahead) * (CELLS / TILE)
        before, after, along = height[int(v) & CELLS - 1], height[int(v) + 1 & CELLS - 1], v - int(v)
        for column in range(columns):
            u = (view.x + (column - view.centre) / scale) * (CELLS / TILE)
            left, right = int(u) & CELLS - 1, int(u) + 1 & CELLS - 1
            z_left = before[left] + (after[left] - before[left]) * along
            z_right = before[right] + (after[right] - before[right]) * along
            row = view.horizon + (view.z - z_left - (z_right - z_left) * (u - int(u))) * scale
            while unfilled[column] >= max(row, 0):
                between = (unfilled[column] - row) / (last_row[column] - row)
                ranges[unfilled[column], column] = ahead + (last_ahead - ahead) * between
                unfilled[column] -= 1
            last_row[column] = row
        last_ahead, ahead = ahead, ahead * (1.008 + 0.001 * ahead)
    return ranges


@kernel
def draw_life(
    canvas: np.ndarray, ranges: np.ndarray, pictures: Pictures, things: np.ndarray, view: View, light: Light
) -> None:
    """Add things, nearest first, to a canvas of RGB and cover.

    One a row: x, y, z, size, picture, width as a share of the size (negative mirrors), lean, brightness.
    """
    rows, columns = ranges.shape
    water, glow, caustics = light
    for thing in things:
        x, y, z, size, picture, width, lean, brightness = thing
        ahead = y - view.y
        pixels = size * view.focal / ahead
        middle = view.centre + (x - view.x) * view.focal / ahead
        top = view.horizon + (view.z - z) * view.focal / ahead - life.FOOT * pixels
        texels, spans = pictures.texels[int(picture)], pictures.spans[int(picture)]
        start, texels_across = _level(life.SIZE, life.SIZE / pixels)
        red, green, blue, back_red, back_green, back_blue, dapple = water[int(ahead * (RANGES / FAR))]
        step, front = 1 / (width * pixels), ahead - 0.45 * size
        for row in range(max(int(top) + 1, 0), min(int(top + pixels), rows)):
            down = (row - top) / pixels
            spine = middle + lean * pixels * (life.FOOT - down) ** 2
            first = spine + width * pixels * spans[int(down * life.SIZE), 0]
            last = spine + width * pixels * spans[int(down * life.SIZE), 1]
            for column in range(max(int(min(first, last)) + 1, 0), min(int(max(first, last)) + 1, columns)):
                free = 1 - canvas[row, column, 3]
                if free < 0.02 or ranges[row, column] < front:
                    continue
                across = 0.5 + (column - spine) * step
                texel = _sample(texels, start, texels_across, across, down)
                if texel >> 24 == 0:
                    continue
                cover = free * (texel >> 24) / 255
                sun = (
                    free * brightness * (1 + dapple * _caustic(caustics, x + across * size, y - down * size))
                )
                veil = cover * glow[row, column]
                canvas[row, column, 0] += (texel & 255) * sun * red + veil * back_red
                canvas[row, column, 1] += (texel >> 8 & 255) * sun * green + veil * back_green
                canvas[row, column, 2] += (texel >> 16 & 255) * sun * blue + veil * back_blue
                canvas[row, column, 3] += cover


@kernel
def draw_ground(
    canvas: np.ndarray, ranges: np.ndarray, texels: np.ndarray, view: View, light: Light
) -> np.ndarray:
    """Fill what the canvas leaves uncovered, and return the uint8 picture."""
    rows, columns = ranges.shape
    water, glow, caustics = light
    rgb = np.empty((rows, columns, 3), np.uint8)
    for row in range(rows):
        for column in range(columns):
            free, ahead = 1 - canvas[row, column, 3], ranges[row, column]
            step = int(ahead * (RANGES / FAR))
            texel, sun = 0, 0.0
            if free > 0.02 and ahead < FAR:
                x, y = view.x + (column - view.centre) * ahead / view.focal, view.y + ahead
                start, size = _level(TEXELS, (0.7 + 0.2 * ahead) * ahead / view.focal * (TEXELS / TILE))
                texel = _sample(texels, start, size, x * (1 / TILE), y * (1 / TILE))
                sun = 1 + water[step, 6] * _caustic(caustics, x, y)
            for channel in range(3):
                direct = (texel >> 8 * channel & 255) * sun * water[step, channel]
                seen = direct + glow[row, column] * water[step, 3 + channel]
                rgb[row, column, channel] = min(canvas[row, column, channel] + free * seen, 255)
    return rgb
