"""Changes of colour and exposure."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.simulate import water


def regrade(rgb: Frame, rng: Generator, *, reach: float) -> Frame:
    """Another exposure, white balance and gamma."""
    gain = np.exp(reach * (rng.normal(-0.3, 1) + rng.normal(0, 0.5, 3)))
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(reach * rng.normal(0, 0.7))
    return cast(Frame, cv2.LUT(rgb, (levels * gain * 255).round().clip(0, 255).astype(np.uint8)[None]))


def lamp(source: Frame, target: Frame, rng: Generator) -> tuple[Frame, Frame]:
    beam = water.lamp_beam(rng).repeat(3, axis=2)
    # Some fall-off stays in the target: lifting the dark all the way would show only noise.
    return water.under_lamp(source, beam, rng), water.relight(target, 1.15 * beam**0.35, 0 * beam)


def milder(source: Frame, target: Frame, rng: Generator) -> tuple[Frame, Frame]:
    """Part of the way to the target: a mild cast, with real water's character."""
    share = rng.uniform(0.1, 0.65)
    blend = cast(Frame, cv2.addWeighted(source, 1 - share, target, share, 0))
    return blend, target


def unreddened(source: Frame, target: Frame, rng: Generator) -> tuple[Frame, Frame]:
    """References of green water often overshoot into pink. This takes most of that out of the target."""
    red, green, blue = source[::8, ::8].mean(axis=(0, 1))
    pink = np.percentile(target[::8, ::8, 0].astype(int) - target[::8, ::8, 1], 75)
    if red > 0.7 * green or blue > green or pink <= 8:
        return source, target
    reds, greens, blues = cv2.split(target)
    excess, share = cv2.subtract(reds, greens), 1 - 8 / pink
    reds = cv2.addWeighted(reds, 1, excess, -0.6 * share, 0)
    tamed = cast(Frame, cv2.merge([reds, cv2.addWeighted(greens, 1, excess, 0.25 * share, 0), blues]))
    return source, tamed


def stretch(rgb: Frame, rng: Generator) -> Frame:
    """The full range in every channel, for references that keep some veil or cast."""
    low, high = np.percentile(rgb[::8, ::8].reshape(-1, 3), (0.5, 99.5), axis=0)
    table = (np.arange(256)[:, None] - low) * 255 / np.maximum(high - low, 128)
    return cast(Frame, cv2.LUT(rgb, table.round().clip(0, 255).astype(np.uint8)[None]))


def darken(rgb: Frame, rng: Generator) -> Frame:
    return cast(Frame, cv2.convertScaleAbs(rgb, alpha=rng.uniform(0.2, 0.65)))


def recolour(rgb: Frame, rng: Generator) -> Frame:
    return regrade(np.ascontiguousarray(rgb[..., rng.permutation(3)]), rng, reach=0.25)


def other_water(rgb: Frame, rng: Generator) -> Frame:
    """The same scene in water of another hue and strength: green, yellow, brown, pink or blue."""
    turn, across = rng.uniform(-np.pi, np.pi), np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / np.sqrt(3)
    grey = np.full((3, 3), 1 / 3)
    # Casts far from cyan are weaker in real water.
    strength = rng.uniform(0.5, 1.1) * (0.75 + 0.25 * np.cos(turn))
    matrix = grey + strength * (np.cos(turn) * (np.eye(3) - grey) + np.sin(turn) * across)
    return np.asarray(cv2.transform(rgb, matrix), np.uint8)


def tint(rgb: Frame, rng: Generator) -> Frame:
    """A camera's wrong white balance, or a filter."""
    gain = np.exp(rng.normal(0, 0.18, 3))
    return np.asarray(cv2.transform(rgb, np.diag(gain / gain.max())), np.uint8)


def silt(rgb: Frame, rng: Generator) -> Frame:
    """A yellow, brown, grey or pink veil."""
    green = rng.uniform(0.7, 1.05)
    colour = np.array([1, green, green * rng.uniform(0.4, 1.1)])
    return water.in_water(rgb, (colour / colour.max()).astype(np.float32), rng)


def nearly_solved(source: Frame, target: Frame, rng: Generator) -> tuple[Frame, Frame]:
    """Any of the way to the target, so that the correction fades out instead of switching off."""
    share = rng.uniform(0.2, 1)
    return np.asarray(cv2.addWeighted(source, 1 - share, target, share, 0), np.uint8), target


def two_lights(rgb: Frame, rng: Generator) -> Frame:
    """Warm lamps against cool water, through a camera that balances between them and boosts colour."""
    nearness = 1 - 2 * water.smooth_field(rng)[..., None]
    warmth = rng.uniform(0.1, 0.45) * np.array([rng.uniform(0.1, 0.6), rng.uniform(0.1, 0.5), -1])
    veil, gain = rng.uniform(0, 0.5), np.exp(nearness * warmth).astype(np.float32)
    balanced = cv2.transform(rgb, np.diag(rgb.mean() / (rgb.mean(axis=(0, 1)) + 1)))
    return water.relight(
        np.asarray(balanced, np.uint8), gain * (1 - veil), gain * veil * rng.uniform(0.4, 0.7)
    )


def vivid(rgb: Frame, rng: Generator) -> Frame:
    """A consumer camera's strong colour and bright exposure, in which a channel often burns out."""
    grey = np.full((3, 3), 1 / 3)
    matrix = (grey + rng.uniform(1.1, 1.8) * (np.eye(3) - grey)) * rng.uniform(0.9, 1.3)
    matrix[1] *= rng.uniform(0.6, 1)
    return np.asarray(cv2.transform(rgb, matrix), np.uint8)


def paler_water(source: Frame, target: Frame, rng: Generator) -> tuple[Frame, Frame]:
    """A quarter less of the water's colour in the target, through which a distant buoy shows its own."""
    water_colour = target[::8, ::8].mean(axis=(0, 1))
    return source, cast(
        Frame, cv2.transform(target, np.c_[np.eye(3), (water_colour.mean() - water_colour) / 4])
    )
