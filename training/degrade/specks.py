"""Particles and the cameras that record them."""

import cv2
import numpy as np
from numpy.random import Generator

from uw_enhance_ros.frames import Frame
from uw_enhance_ros.simulate import camera, snow


def varied_msrb(height: int, width: int, rng: Generator) -> snow.Particles:
    """Either MSRB task, with the shape, brightness and tint varied beyond the benchmark's."""
    drawn = snow.msrb_particles(1 if rng.random() < 0.4 else 2, height, width, rng)
    large = drawn[:, snow.LENGTH] > 4
    drawn[large, snow.LENGTH : snow.BREADTH + 1] *= rng.uniform(0.65, 1.1)
    drawn[:, snow.EDGE] *= rng.uniform(0.3, 2)
    drawn[:, snow.ROUGHNESS] = rng.uniform(0, 0.25) * (rng.random() < 0.4)
    drawn[:, snow.RED :] *= rng.uniform(0.6, 1.15) * rng.uniform(0.94, 1.06, 3)
    return drawn


def video_snow(rgb: Frame, rng: Generator) -> Frame:
    ringing = rng.uniform(0.5, 11) * (rng.random() < 0.8)
    drawn = snow.video_particles(rgb.shape[0], rgb.shape[1], rng)
    return snow.add_particles(rgb, drawn, ringing=ringing, ring_width=rng.uniform(0.9, 1.8))


def codec(rgb: Frame, rng: Generator) -> Frame:
    return camera.compress(camera.add_noise(rgb, rng.uniform(0, 3), rng), int(rng.integers(65, 96)))


def video_camera(rgb: Frame, rng: Generator) -> Frame:
    return codec(camera.oversharpen(rgb, rng.uniform(0, 2.2), rng.uniform(0.8, 1.8)), rng)


def blotches(rgb: Frame, rng: Generator) -> Frame:
    """Coarse colour noise, worst in red, as a video codec leaves of a dim camera's grain."""
    cells = (np.array(rgb.shape[:2]) / rng.uniform(2, 6)).astype(int) + 1
    noise = rng.standard_normal((*cells, 3), np.float32) * (rng.uniform(1, 5) * np.array([1, 0.35, 0.6], "f"))
    return np.asarray(cv2.add(rgb, cv2.resize(noise, rgb.shape[1::-1]), dtype=cv2.CV_8U), np.uint8)
