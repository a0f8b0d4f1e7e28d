"""Fitting one fixed correction to views of many places, whose mean shows only the water and the lamps."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.polynomial.chebyshev import chebvander2d
from numpy.typing import NDArray

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.stages.neutral import NEUTRAL

CELLS = 64
LEVEL = 1 / 255
#: The polynomials' degrees each way. They can follow two or three lamps, and not the shape of a rock.
LIGHT_DEGREE, CONTRAST_DEGREE = 7, 3
#: Added to every level before it is divided by, so that a channel with no light in it is not blown up.
DARK = 4 * LEVEL
#: The most that a dim corner is lifted beside the typical place, and the most gain of all.
MOST_LIFT, MOST_GAIN = 4.0, 8.0
#: Contrast may fall off this many times faster or slower than the light. Open water has only noise.
MOST_MISMATCH = 2.0
#: The weakest channel gains at most this many times as much as the strongest.
MOST_IMBALANCE = 3.0
#: The pictures fill this range, but for this share of their values at each end. The mean stays in MIDDLE.
RANGE, OUTLIERS, MIDDLE = (0.04, 0.96), 0.002, (0.4, 0.6)
#: In the log of the light, a cell this far from the fit counts half: it is a fixture, or a glint.
_OUTLYING = 0.15
_STIFFNESS = 1e-4  # keeps the polynomial calm where no cell holds it
_REFITS = 3
_SHAPE_SIGMA = 3  # cells


def _cells(view: Floats) -> Floats:
    return np.asarray(cv2.resize(view, (CELLS, CELLS), interpolation=cv2.INTER_AREA), np.float32)


def _shapes(plane: Floats) -> Floats:
    """What is finer than a lamp's beam."""
    return np.asarray(plane - cv2.GaussianBlur(plane, (0, 0), _SHAPE_SIGMA), np.float32)


def _smooth(plane: Floats, seen: NDArray[np.bool_], degree: int) -> Floats:
    """The smooth, positive surface through the cells that are `seen`."""
    down, across = np.meshgrid(*[np.linspace(-1, 1, CELLS)] * 2, indexing="ij")
    terms = chebvander2d(down, across, [degree] * 2)
    known, logs = terms[seen], np.log(plane[seen])
    stiffness = _STIFFNESS * np.diag(np.add.outer(*[np.arange(degree + 1.0) ** 2] * 2).ravel() ** 2)
    weights = np.ones(len(logs))
    for _ in range(_REFITS):
        shares = np.linalg.solve((known.T * weights) @ known + stiffness, (known.T * weights) @ logs)
        weights = 1 / (1 + np.square((known @ shares - logs) / _OUTLYING))
    return np.asarray(np.exp((terms @ shares).clip(logs.min(), logs.max())), np.float32)


def scene_left(views: list[Floats], seen: NDArray[np.bool_]) -> float:
    """How much of a view's shapes survives in the mean view: 1 for a still camera, less as it travels."""
    greys = np.array([_cells(view).mean(axis=2) for view in views])
    mean = greys.mean(axis=0)
    light = _smooth(mean + DARK, seen, LIGHT_DEGREE)
    in_each = np.mean([np.abs(_shapes(grey - light)) for grey in greys], axis=0)
    return float(np.median((np.abs(_shapes(mean - light)) / (in_each + LEVEL / 100))[seen]))


def fit_lighting(views: list[Floats], seen: NDArray[np.bool_]) -> Correction[Floats]:
    """The correction that makes the mean view an even grey, with even contrast.

    `views` are square RGB pictures in 0..1. `seen` is CELLS x CELLS, and false where they are not scene.
    """
    mean = np.mean([_cells(view) for view in views], axis=0)
    light = np.dstack([_smooth(mean[..., channel] + DARK, seen, LIGHT_DEGREE) for channel in range(3)])
    lit = light / np.median(light[seen], axis=0)
    lightness = light.mean(axis=2) / np.median(light.mean(axis=2)[seen])

    greys = (view.mean(axis=2) for view in views)
    fine = np.median([_cells(np.abs(grey - cv2.blur(grey, (5, 5)))) for grey in greys], axis=0)
    contrast = _smooth(fine + LEVEL / 10, seen, CONTRAST_DEGREE)
    mismatch = (contrast / np.median(contrast[seen]) / lightness).clip(1 / MOST_MISMATCH, MOST_MISMATCH)
    # Backscatter is light without contrast, and noise is contrast without light. Halfway hides seams best.
    lift = np.minimum(1 / (lit * np.sqrt(mismatch)[..., None]), MOST_LIFT)

    samples = (cv2.resize(view, (CELLS, CELLS), interpolation=cv2.INTER_NEAREST_EXACT) for view in views)
    evened = np.concatenate([(lift * (sample - light + DARK))[seen] for sample in samples])
    spreads = evened.std(axis=0) + LEVEL
    balance = np.minimum(spreads.max() / spreads, MOST_IMBALANCE)
    low, high = np.quantile(evened * balance, [OUTLIERS, 1 - OUTLIERS])
    below, above = max(-low, LEVEL), max(high, LEVEL)
    middle = np.clip(RANGE[0] + (RANGE[1] - RANGE[0]) * below / (below + above), *MIDDLE)
    stretch = min((middle - RANGE[0]) / below, (RANGE[1] - middle) / above)

    gain = np.minimum(stretch * balance * lift, MOST_GAIN)
    # Where the lamps do not reach, the picture stays dark.
    offset = middle * np.minimum(MOST_LIFT * lightness, 1)[..., None] - gain * (light - DARK)
    return replace(NEUTRAL, maps=np.dstack([gain, offset]).transpose(2, 0, 1).astype(np.float32))
