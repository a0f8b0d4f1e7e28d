"""Other scenes made from a picture, which a network must leave as they are."""

from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from uw_enhance_ros.frames import Floats, Frame
from uw_enhance_ros.simulate import camera


def open_water(rgb: Frame, rng: Generator) -> Frame:
    """Low in contrast, like the distance behind most real snow."""
    veil, seen = rng.uniform(50, 170) + rng.normal(0, 25, 3), rng.uniform(0.15, 0.9)
    # Most keep their fine detail, or the network would take all of it for snow.
    if rng.random() < 0.3:
        rgb = camera.defocus(rgb, rng.uniform(0.5, 2.5))
    return cast(Frame, cv2.transform(rgb, np.c_[seen * np.eye(3), (1 - seen) * veil]))


def mesh(rgb: Frame, rng: Generator) -> Frame:
    """A net, a grating or tiles, in perspective: fine, bright lines that are not snow."""
    height, width = rgb.shape[:2]
    down, across = np.mgrid[: 2 * height, : 2 * width].astype(np.float32) / 2
    tilt, heading = rng.uniform(-0.2, 0.2, 2).tolist(), rng.uniform(0, np.pi) * (rng.random() < 0.6)
    depth, pitch = 1 + tilt[0] * across / width + tilt[1] * down / height, np.exp(rng.uniform(1.2, 2.9))
    lines = np.zeros(depth.shape, bool)
    for angle in heading + rng.normal((0, np.pi / 2), (0.05, 0.45)):
        turns = (across * float(np.cos(angle)) + down * float(np.sin(angle))) / depth
        lines |= turns / float(pitch * rng.uniform(0.6, 1.3)) % 1 < rng.uniform(0.14, 0.32)
    cover = cv2.GaussianBlur(
        cv2.resize(lines.astype(np.float32), (width, height)), (3, 3), rng.uniform(0.3, 0.8)
    )
    cover = cover * rng.uniform(0.65, 1)
    strand = rng.uniform(140, 240) + rng.normal(0, 18, 3) if rng.random() < 0.85 else rng.uniform(0, 60, 3)
    return (rgb + cover[..., None] * (strand - rgb)).clip(0, 255).astype(np.uint8)


def worn_mesh(rgb: Frame, rng: Generator) -> Frame:
    """Uneven, as real ones are. From perfect meshes alone, the network takes every flaw for snow."""
    height, width = rgb.shape[:2]

    def patches(grain: float, depth: float) -> Floats:
        noise = rng.normal(0, depth, (int(height / grain) + 2, int(width / grain) + 2)).astype(np.float32)
        return cast(Floats, cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)[..., None])

    strands = mesh(rgb, rng).astype(np.float32) - rgb
    worn = np.asarray(rgb + strands * (0.9 + patches(rng.uniform(2, 10), rng.uniform(0.03, 0.2))), np.float32)
    worn += patches(rng.uniform(2, 6), rng.uniform(0, 9))
    down, across = np.mgrid[:height, :width, :1][:2].astype(np.float32)
    wander = rng.uniform(0, 0.5)
    across, down = across + patches(10, wander), down + patches(10, wander)
    warped = cv2.remap(worn, across, down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    # Blur along one axis leaves one set of strands the brighter.
    sigma_x, sigma_y = rng.permutation([0.1, rng.uniform(0.1, 1.1)])
    return cv2.GaussianBlur(warped, (5, 5), sigma_x, sigmaY=sigma_y).clip(0, 255).astype(np.uint8)


def enlarge(rgb: Frame, rng: Generator) -> Frame:
    factor = min(rng.uniform(1.5, 4), max(1280 / max(rgb.shape), 1))
    method = cv2.INTER_CUBIC if rng.random() < 0.6 else cv2.INTER_LINEAR
    return cast(Frame, cv2.resize(rgb, None, fx=factor, fy=factor, interpolation=method))


def bright_light(rgb: Frame, rng: Generator) -> Frame:
    """A light or a glaring object in view, which should not change how the rest is corrected."""
    lit = rgb.copy()
    height, width = lit.shape[:2]
    side = int(np.sqrt(height * width) * rng.uniform(0.03, 0.25)) + 1
    top, left = rng.integers(max(height - side, 1)), rng.integers(max(width - side, 1))
    lit[top : top + side, left : left + int(side * rng.uniform(0.5, 2))] = rng.integers(235, 256)
    return lit


def widen(rgb: Frame, rng: Generator) -> Frame:
    """Mirrored outwards, so that the scene is finer against the frame, as a larger sensor sees it."""
    down, across = (rng.uniform(0.2, (1, 1.5)) * np.minimum(rgb.shape[:2], 256)).astype(int)
    return cast(Frame, cv2.copyMakeBorder(rgb, down, down, across, across, cv2.BORDER_REFLECT))


def closer(rgb: Frame, rng: Generator) -> Frame:
    """A part of the picture, so that a few scenes are harder to learn by heart."""
    shape = np.array(rgb.shape[:2])
    cut = np.maximum(shape * rng.uniform(0.5, 1, 2), np.minimum(shape, 160)).astype(int)
    top, left = rng.integers(shape - cut + 1)
    return rgb[top : top + cut[0], left : left + cut[1]]


def bare(rgb: Frame, rng: Generator) -> Frame:
    """Towards the plain grey of mud and sand, which is most of what a vehicle's lamps show."""
    colour, contrast = rng.uniform(0.15, 0.7), rng.uniform(0.15, 0.8)
    matrix = contrast * (colour * np.eye(3) + (1 - colour) / 3)
    return cast(Frame, cv2.transform(rgb, np.c_[matrix, np.full(3, (1 - contrast) * rng.uniform(150, 180))]))


def blank(rgb: Frame, rng: Generator) -> Frame:
    """No scene at all: the lamps are off, the cap is on, or the sensor is dazzled."""
    level = rng.uniform(246, 262) if rng.random() < 0.25 else rng.uniform(-2, 12)
    tinted = (level + rng.normal(0, rng.uniform(0, 1.5), 3)).clip(0, 255).round().astype(np.uint8)
    flat = np.tile(tinted, (*rgb.shape[:2], 1))
    return camera.add_noise(flat, rng.uniform(0, 5), rng) if rng.random() < 0.6 else flat
