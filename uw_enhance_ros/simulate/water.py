"""What water, and a vehicle's lamps, do to a picture."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]
#: Light and range vary slowly, so they are drawn on a grid of this many cells a side.
GRID = 24


def through_water(
    clear: Floats, distance: NDArray[np.floating], attenuation: ArrayLike, veil: ArrayLike
) -> Floats:
    """A scene in 0..1 seen from `distance` metres: each channel fades, per metre, into the veiling light."""
    transmission = np.exp(-distance[..., None] * np.asarray(attenuation, np.float32))
    return clear * transmission + np.asarray(veil, np.float32) * (1 - transmission)


def smooth_field(rng: np.random.Generator) -> Floats:
    """A random GRID x GRID field in 0..1, with a slope and some lumps."""
    lumps = cv2.resize(rng.random((4, 4), np.float32), (GRID, GRID), interpolation=cv2.INTER_CUBIC)
    slope = np.linspace(1, 0, GRID, dtype=np.float32)[:, None] * rng.uniform(0, 2)
    field = lumps + slope
    return ((field - field.min()) / np.ptp(field)).astype(np.float32)


def relight(rgb: Bytes, gain: Floats, offset: Floats) -> Bytes:
    """`rgb * gain + offset`, from coarse three-channel fields."""
    size = rgb.shape[1::-1]
    lit = cv2.multiply(rgb.astype(np.float32), cv2.resize(gain.astype(np.float32), size))
    return cv2.convertScaleAbs(cv2.add(lit, cv2.resize(offset.astype(np.float32) * 255, size)))  # type: ignore[return-value]


def _behind(
    rgb: Bytes, distance: NDArray[np.floating], attenuation: ArrayLike, veil: ArrayLike, light: ArrayLike
) -> Bytes:
    # The formula is linear in the scene, so black and white give it whole, on the coarse grid.
    black = through_water(np.zeros(3, np.float32), distance, attenuation, veil)
    lit = through_water(np.asarray(light, np.float32), distance, attenuation, veil)
    return relight(rgb, lit - black, black)


def water_colour(rng: np.random.Generator) -> Floats:
    """From ocean blue through cyan to coastal green and silty yellow. The brightest channel is 1."""
    hue = rng.uniform(0, 1)
    green = np.interp(hue, [0, 0.4, 1], [0.5, 1, 1])
    blue = np.interp(hue, [0, 0.4, 1], [1, 1, 0.5])
    red = rng.uniform(0.03, 0.65 + 0.25 * hue) * green
    return np.array([red, green, blue], np.float32)


def random_water(rgb: Bytes, rng: np.random.Generator) -> Bytes:
    """Daylit water of any colour, from a mild cast to thick murk."""
    return in_water(rgb, water_colour(rng), rng)


def in_water(rgb: Bytes, colour: Floats, rng: np.random.Generator) -> Bytes:
    """Daylit water of one colour, whose brightest channel is 1."""
    murk = rng.uniform(0.1, 1)
    distance = murk * (rng.uniform(0.3, 1.0) + rng.uniform(0, 0.7) * smooth_field(rng))
    light = colour ** (murk * rng.uniform(0.2, 1)) * rng.uniform(0.7, 1.1)
    veil = colour * rng.uniform(0.3, 0.85)
    return _behind(rgb, distance, 1 + (1 - colour) * rng.uniform(0, 1), veil, light)


def random_haze(rgb: Bytes, rng: np.random.Generator) -> Bytes:
    """Grey haze, in air or in silt."""
    distance = rng.uniform(0.15, 0.7) + rng.uniform(0, 0.5) * smooth_field(rng)
    return _behind(rgb, distance, (1, 1, 1), rng.uniform(0.5, 0.95) * rng.uniform(0.94, 1.04, 3), (1, 1, 1))


def lamp_beam(rng: np.random.Generator) -> Floats:
    """A GRID x GRID x 1 pool of light that falls off into the dark."""
    axis = np.linspace(0, 1, GRID, dtype=np.float32)
    across, down = (axis - rng.uniform(0.25, 0.75)) / rng.uniform(0.25, 0.65), (axis - rng.uniform(0.3, 0.9))
    spread = across**2 + (down[:, None] / rng.uniform(0.25, 0.65)) ** 2
    floor = rng.uniform(0.02, 0.25)
    return (floor + (1 - floor) * np.exp(-spread))[..., None].astype(np.float32)


def under_lamp(rgb: Bytes, beam: Floats, rng: np.random.Generator) -> Bytes:
    """Lamp-lit water: dim, unevenly lit, and mildly tinted."""
    # Near a lamp water takes little red, and dissolved matter takes blue: olive is as likely as cyan.
    tint = np.array([rng.uniform(0.62, 1), 1, rng.uniform(0.62, 1.1)])
    light = beam * tint * rng.uniform(0.6, 2.1)
    scatter = rng.uniform(0.02, 0.3)
    return relight(rgb, light * (1 - scatter), (light * 0.5 + 0.08 * water_colour(rng)) * scatter)
