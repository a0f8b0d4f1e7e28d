"""Finds what frames a camera's picture: bars along its sides, and black corners and rims.

Each is flat and ends at a sharp edge. That tells it from open water, and from the dark beyond the lamps.
"""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.frames import Frame, Pixels, to_bytes
from uw_enhance_ros.jit import kernel

#: Levels up to this are black, after a codec's noise.
BLACK = 6
LUMA = (0.299, 0.587, 0.114)
#: How many pixels of a bar's lines are looked at, and the side of the copy in which rims are found.
BAR_SAMPLES, SAMPLES = 48, 128
#: The most of a side that a black bar takes, and a status bar of another colour.
WIDEST_BLACK_BAR, WIDEST_STATUS_BAR = 0.42, 0.2
#: The share of a bar that has its colour. The rest may be text.
PLAIN = 0.7
#: At a bar's edge, this share of the line leaves its colour...
LEAVING = 0.35
#: ...by a median step of this many times the bar's own noise, and for a coloured bar by this many levels.
STEP, COLOURED_STEP = 2, 16
#: The scene beside a black rim has a median level of at least this.
BESIDE_RIM = 16
#: No rim takes more of what lies between the bars. Night does.
LARGEST_RIM = 0.35
#: A smaller frame has no room for borders.
SMALLEST = 32

Box = tuple[slice, slice]


@kernel
def _distances(lines: Frame, colour: Frame) -> tuple[NDArray[np.int16], float]:
    """Each pixel's distance from a colour, and the most by which their mean rises over two lines."""
    apart, sums, rise = np.empty(lines.shape[:2], np.int16), np.zeros(len(lines)), 0.0
    for line in range(len(lines)):
        for x in range(lines.shape[1]):
            distance = 0.5
            for channel in range(3):
                # Weighted as luma is, since a codec bleeds the scene's colour into the bar.
                distance += LUMA[channel] * abs(np.int16(lines[line, x, channel]) - np.int16(colour[channel]))
            apart[line, x] = distance
            sums[line] += distance
        rise = max(rise, sums[line] - sums[max(line - 2, 0)])
    return apart, rise / lines.shape[1]


def _bar(lines: Pixels, *, coloured: bool) -> int:
    """How many lines, from the first on, make a bar."""
    sampled = lines[:, :: max(lines.shape[1] // BAR_SAMPLES, 1)]
    colour = np.sort(to_bytes(sampled[0]), axis=0)[sampled.shape[1] // 2]
    black = max(colour.tolist()) <= 3 * BLACK  # Video that is read at the wrong range has its black at 16.
    if not (black or coloured):
        return 0
    widest = int(len(lines) * (WIDEST_BLACK_BAR if black else WIDEST_STATUS_BAR))
    apart, rise = _distances(to_bytes(sampled[: widest + 2].copy()), colour)
    if rise < LEAVING * (STEP if black else COLOURED_STEP) / 2 or (apart[0] <= BLACK).mean() < PLAIN:
        return 0
    # A bar that is exactly flat can be told even from a scene that is nearly black.
    for noise in (BLACK, 0):
        plain = apart <= noise
        shares = plain.mean(axis=1)
        edges = np.flatnonzero((shares[:-2] >= PLAIN) & (shares[:-2] - shares[2:] >= LEAVING)) + 1
        for edge in edges[::-1]:
            leaving = plain[edge - 1] & ~plain[edge + 1]
            step = np.median((apart[edge + 1] - apart[edge - 1])[leaving])
            sharp = step >= (STEP * (noise + 1) if black else COLOURED_STEP)
            if sharp and shares[:edge].mean() >= PLAIN:
                return int(edge)
    return 0


def inside_bars(rgb: Pixels) -> Box:
    """The rows and columns between any black bars and status bars."""
    height, width = rgb.shape[:2]
    if min(height, width) < SMALLEST:
        return slice(0, height), slice(0, width)
    rows = slice(_bar(rgb, coloured=True), height - _bar(rgb[::-1], coloured=True))
    sideways = rgb[rows].transpose(1, 0, 2)
    return rows, slice(_bar(sideways, coloured=False), width - _bar(sideways[::-1], coloured=False))


def black_rims(rgb: Pixels, ignored: Frame | None) -> Frame | None:
    """SAMPLES x SAMPLES, and 255 at a port's corners or a rectified picture's rim. None if there are none."""
    height, width = rgb.shape[:2]
    if min(height, width) < SMALLEST:
        return None
    # Every rim reaches a corner or the middle of a side.
    if to_bytes(rgb[:: (height - 1) // 2, :: (width - 1) // 2]).max(axis=2).min() > BLACK:
        return None
    small = to_bytes(cast(Pixels, cv2.resize(rgb, (SAMPLES, SAMPLES), interpolation=cv2.INTER_NEAREST_EXACT)))
    black = cv2.inRange(small, np.zeros(3), np.full(3, float(BLACK)))
    if ignored is not None:
        black[cv2.resize(ignored, black.shape, interpolation=cv2.INTER_NEAREST_EXACT) > 0] = 0
    # A frame of black around the copy joins everything that touches its sides.
    framed = cv2.copyMakeBorder(black, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(255,))
    rims = cv2.floodFill(framed, None, (0, 0), (1,))[1][1:-1, 1:-1] == 1
    if rims.mean() > LARGEST_RIM:
        return None
    near = cv2.dilate(rims.astype(np.uint8), np.ones((3, 3), np.uint8))
    beside = small[cv2.dilate(near, np.ones((3, 3), np.uint8)) > near].max(axis=1, initial=0)
    if not beside.size or np.median(beside) < BESIDE_RIM:
        return None
    return cast(Frame, near * 255)
