"""A second view of a picture, in which a colour model must correct each place as in the first."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from uw_enhance_ros.frames import Frame

#: The least share of each side that a view keeps.
KEEP = 0.8
#: The share of views with an object in them, and the most of a view that it covers.
INTRUDED, LARGEST_OBJECT = 0.6, 0.08


class View(NamedTuple):
    rows: slice
    columns: slice
    rgb: Frame
    #: Not 0 where an object hides the scene.
    hidden: Frame


def second_view(rgb: Frame, rng: Generator) -> View:
    shape = np.array(rgb.shape[:2])
    cut = np.ceil(shape * rng.uniform(KEEP, 1.1, 2).clip(max=1)).astype(int)
    top, left = rng.integers(shape - cut + 1)
    rows, columns = slice(top, top + cut[0]), slice(left, left + cut[1])
    view, hidden = rgb[rows, columns].copy(), np.zeros(cut, np.uint8)
    if rng.random() < INTRUDED:
        _intrude(view, hidden, rng)
    return View(rows, columns, view, hidden)


def _intrude(rgb: Frame, hidden: Frame, rng: Generator) -> None:
    """Paint something that water has not tinted, such as a gripper, a tether or a buoy near the lens."""
    height, width = hidden.shape
    radius, stretch = (
        np.sqrt(rng.uniform(0.005, LARGEST_OBJECT) * height * width / np.pi),
        rng.lognormal(0, 0.4),
    )
    centre, axes = (int(rng.integers(width)), int(rng.integers(height))), (radius * stretch, radius / stretch)
    corners = int(rng.choice([10, 10, 60, 90]))
    outline = cv2.ellipse2Poly(centre, [int(axis) for axis in axes], int(rng.integers(180)), 0, 360, corners)
    cv2.fillConvexPoly(hidden, np.array(outline), 1)
    white, black = rng.uniform(200, 255) + rng.normal(0, 6, 3), rng.uniform(0, 30) + rng.normal(0, 3, 3)
    warm = np.sort(rng.uniform((0, 40, 180), (80, 200, 255)))[::-1]
    paint = (white, black, warm, rng.uniform(0, 255, 3))[rng.integers(4)]
    down, across = np.nonzero(hidden)
    slope = rng.normal(0, 0.15, 2) * (rng.random() < 0.6) / radius
    shading = 1 + slope[0] * (down - centre[1]) + slope[1] * (across - centre[0])
    rgb[down, across] = (shading[:, None] * paint).clip(0, 255)
