"""Real particles, lifted from a video in which the camera is nearly still."""

from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.random import Generator

from training.recipe import Particles
from uw_enhance_ros.errors import EnhanceError, one_line
from uw_enhance_ros.frames import Floats

MOST_FRAMES = 64
#: Levels above the background that are only the codec's noise.
NOISE = 2
#: Where the background stands out by this many levels there is an object, whose trembling is not snow.
OBJECT = 5


class RealSnow:
    def __init__(self, particles: Particles, root: Path) -> None:
        path, (left, top, right, bottom) = root / particles.video, particles.box
        try:
            with path.open("rb") as file, av.open(file, "r") as video:
                decoded = islice(video.decode(video=0), MOST_FRAMES)
                frames = np.array(
                    [frame.to_ndarray(format="rgb24")[top:bottom, left:right] for frame in decoded]
                )
        except (OSError, av.FFmpegError) as error:
            raise EnhanceError(f"the particles in {path} cannot be read: {one_line(error)}") from error
        if len(frames) < 8 or min(frames.shape[1:3]) < 64:
            raise EnhanceError(f"{path} needs at least 8 frames, and its box 64 pixels a side")
        background = np.median(frames.astype(np.uint8), axis=0).astype(np.uint8)
        standing = cv2.morphologyEx(background.max(axis=2), cv2.MORPH_TOPHAT, np.ones((15, 15), np.uint8))
        clear = cv2.dilate(standing, np.ones((7, 7), np.uint8)) < OBJECT
        light = (frames.astype(np.float32) - background - NOISE).clip(min=0) * clear[..., None]
        # Also at half size, so that shrinking does not alias.
        self._sizes = light, np.array([cv2.pyrDown(frame) for frame in light])

    def draw(self, side: int, ages: Floats, shifts: Floats, rng: Generator) -> Floats:
        """A square of light for each age, at any place, size, heading, speed, brightness and tint."""
        light = self._sizes[int(rng.random() < 0.6)]
        interval = min(rng.uniform(2, 8), (len(light) - 2) / ages.max())
        chosen = (rng.uniform(interval * ages.max(), len(light) - 1) - interval * ages).round().astype(int)
        if rng.random() < 0.5:
            chosen = len(light) - 1 - chosen
        centre = rng.random(2) * light.shape[2:0:-1]
        motion = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), np.exp(rng.uniform(-0.4, 0.4)))
        motion = motion + np.c_[np.zeros((2, 2)), side / 2 - centre]
        squares = [
            cv2.warpAffine(
                light[index],
                motion + np.c_[np.zeros((2, 2)), shift],
                (side, side),
                None,
                1,
                cv2.BORDER_REFLECT,
            )
            for index, shift in zip(chosen, shifts, strict=True)
        ]
        return np.array(squares) * (np.exp(rng.uniform(-0.6, 1)) * rng.uniform(0.8, 1.2, 3)).astype(
            np.float32
        )
