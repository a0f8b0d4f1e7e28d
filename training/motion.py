"""Short videos made from one picture, as a network sees them once they are aligned.

Snow drifts through them, and so does much that must survive. The frames are, in order: the present one, a
recent and an older one aligned to it, and the recent one as the camera took it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.random import Generator

from training.real_snow import RealSnow
from uw_enhance_ros.frames import Floats, Frame
from uw_enhance_ros.simulate import camera, snow

FRAMES = 4


@dataclass
class Take:
    #: FRAMES x side x side x 3, in levels.
    scene: Floats
    #: The particles' light, in the same shape.
    light: Floats
    #: Each frame's age, in units of the recent one's.
    ages: Floats
    #: How far the camera has moved since the recent frame, in pixels.
    pan: Floats
    real_snow: RealSnow | None

    @property
    def side(self) -> int:
        return self.scene.shape[1]

    def shifts(self, velocity: Floats) -> Floats:
        """Where each frame has a thing that moves through the scene at this velocity."""
        shifts = -self.ages[:, None] * velocity
        shifts[-1] += self.pan
        return shifts.astype(np.float32)

    def paint(self, cover: Floats, colour: Floats, shifts: Floats) -> None:
        for frame, shift in zip(self.scene, shifts, strict=True):
            moved = colour if colour.ndim == 1 else _shifted(colour, shift)
            frame += _shifted(cover, shift, cv2.BORDER_CONSTANT)[..., None] * (moved - frame)


def _shifted(image: Floats, shift: Floats, border: int = cv2.BORDER_REFLECT) -> Floats:
    motion = np.array([[1, 0, shift[0]], [0, 1, shift[1]]])
    return cast(Floats, cv2.warpAffine(image, motion, image.shape[1::-1], borderMode=border))


def _velocity(rng: Generator, slowest: float, fastest: float) -> Floats:
    heading = rng.uniform(0, 2 * np.pi)
    speed = np.exp(rng.uniform(np.log(slowest), np.log(fastest)))
    return (speed * np.array([np.cos(heading), np.sin(heading)])).astype(np.float32)


def _field(side: int, grain: float, rng: Generator) -> Floats:
    """Smooth noise of about unit size."""
    cells = rng.standard_normal(
        (int(side / grain) + 2, int(side / grain * rng.uniform(0.4, 1)) + 2), np.float32
    )
    return cast(Floats, cv2.resize(cells, (side, side), interpolation=cv2.INTER_CUBIC))


def _ellipses(side: int, count: int, sizes: tuple[int, int], rng: Generator) -> Floats:
    cover = np.zeros((side, side), np.float32)
    for _ in range(count):
        centre, axes = rng.integers(side, size=2).tolist(), rng.integers(*sizes, size=2).tolist()
        cv2.ellipse(cover, centre, axes, rng.uniform(0, 180), 0, 360, (rng.uniform(0.5, 1),), -1)
    return cast(Floats, cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.5, 1.3)))


def _paler(take: Take, rng: Generator) -> Floats:
    colour = take.scene[0, ::8, ::8].mean(axis=(0, 1)) + rng.uniform(15, 170) * rng.uniform(0.75, 1, 3)
    return colour.clip(max=255).astype(np.float32)


def objects(take: Take, rng: Generator) -> None:
    """Shells, litter and lights, which look like snow and lie still."""
    cover = _ellipses(take.side, int(rng.integers(1, 7)), (1, int(rng.integers(3, 14))), rng)
    take.paint(cover, _paler(take, rng), take.shifts(np.zeros(2, np.float32)))


def structures(take: Take, rng: Generator) -> None:
    """Ropes, branches and tags, nearer than the scene, so that they move against it."""
    cover = np.zeros((take.side, take.side), np.float32)
    for _ in range(rng.integers(1, 4)):
        cv2.polylines(
            cover, [rng.integers(-20, take.side + 20, (3, 2))], False, (1,), int(rng.integers(1, 5))
        )
    if rng.random() < 0.3:
        cell, (top, left) = int(rng.integers(2, 6)), rng.integers(take.side // 2, size=2)
        tag = np.pad(rng.integers(0, 2, (6, 6)), 1, constant_values=1).repeat(cell, 0).repeat(cell, 1)
        cover[top : top + len(tag), left : left + len(tag)] = tag
    colour = _paler(take, rng) * np.float32(1 if rng.random() < 0.7 else 0.15)
    take.paint(
        cast(Floats, cv2.GaussianBlur(cover, (3, 3), 0.7)), colour, take.shifts(_velocity(rng, 0.2, 10))
    )


def swimmers(take: Take, rng: Generator) -> None:
    """Fish and divers, dark or pale, which hide the scene and uncover it again."""
    cover = _ellipses(take.side, int(rng.integers(1, 3)), (7, 40), rng)
    skin = take.scene[0, ::-1] * rng.uniform(0.3, 1.3) + rng.uniform(-40, 80)
    skin += _field(take.side, rng.uniform(2, 10), rng)[..., None] * rng.uniform(2, 35)
    take.paint((2 * cover).clip(max=1), skin.astype(np.float32), take.shifts(_velocity(rng, 0.5, 20)))


def parallax(take: Take, rng: Generator) -> None:
    """What one homography leaves: places that are out by up to a few pixels, and at times by many."""
    side, reach = take.side, np.exp(rng.uniform(np.log(0.1), np.log(7)))
    grain = rng.choice([12, 30, 90, 90])
    flow = np.dstack([_field(side, grain, rng) * 0.6 + rng.normal() for _ in range(2)]) * reach
    places = np.dstack(np.meshgrid(*[np.arange(side, dtype=np.float32)] * 2))
    for frame, age in zip(take.scene[1:], take.ages[1:], strict=True):
        sources = (places + age * flow).astype(np.float32)
        frame[:] = cv2.remap(
            frame, sources[..., 0], sources[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
        )


def ripples(take: Take, rng: Generator) -> None:
    """Caustics' net of bright lines, or the surface's patches of sky, which never hold still."""
    side, grain = take.side, rng.uniform(3, 18)
    first, second = _field(side, grain, rng), _field(side, grain, rng)
    lines, width, speed = rng.random() < 0.5, rng.uniform(0.15, 0.6), rng.uniform(0.15, 1.2)
    brightness = (np.exp(rng.uniform(np.log(6), np.log(150))) * rng.uniform(0.7, 1, 3)).astype(np.float32)
    reach, level = (_field(side, 60, rng) + rng.uniform(0.3, 2)).clip(0, 1), rng.uniform(-0.5, 0.7)
    for frame, age, shift in zip(take.scene, take.ages, take.shifts(_velocity(rng, 0.3, 6)), strict=True):
        wave = _shifted(first * float(np.cos(speed * age)) + second * float(np.sin(speed * age)), shift)
        pattern = 1 - np.abs(wave) / width if lines else (wave - level) / (2 * width)
        frame += (pattern.clip(0, 1) * reach)[..., None] * brightness


def overlay(take: Take, rng: Generator) -> None:
    """Text and the vehicle's own parts, which stay where they are in the frame. Some of the text changes."""
    cover = np.zeros((2, take.side, take.side), np.uint8)
    place, size = (int(rng.integers(-20, 40)), int(rng.integers(8, take.side))), rng.uniform(0.3, 0.8)
    words, changing = "".join(map(chr, rng.integers(46, 91, 10))), int(rng.integers(3))
    for layer, text in zip(cover, (words, words[changing:] + words[:changing]), strict=True):
        cv2.putText(layer, words[:4] + text[4:], place, 0, size, (255,), 1, cv2.LINE_AA)
    colour = rng.uniform(150, 255, 3).astype(np.float32)
    shifts = -take.ages[:, None] * take.pan * np.array([[0], [1], [1], [0]])
    for index, (frame, shift) in enumerate(zip(take.scene, shifts, strict=True)):
        shown = _shifted(cover[min(index, 1)].astype(np.float32) / 255, shift, cv2.BORDER_CONSTANT)
        frame += shown[..., None] * (colour - frame)


def flicker(take: Take, rng: Generator) -> None:
    """The exposure changes, and the lamps move with the camera."""
    change = 1 + rng.normal(0, 0.03) + rng.uniform(0, 0.03) * _field(take.side, 60, rng)
    take.scene *= (change ** take.ages[:, None, None])[..., None]


def interlacing(take: Take, rng: Generator) -> None:
    step = _velocity(rng, 0.3, 2.5)
    for frame in take.scene:
        frame[::2] = _shifted(frame, step * rng.uniform(0.5, 1.5))[::2]


def codec(take: Take, rng: Generator) -> None:
    """Each frame's own noise and blocks."""
    frames = take.scene[:3].clip(0, 255).astype(np.uint8).reshape(-1, take.side, 3)
    coded = camera.add_noise(frames, rng.uniform(0, 1.7) ** 2, rng)
    if rng.random() < 0.6:
        coded = camera.compress(coded, int(rng.integers(50, 96)))
    flaws = (coded.astype(np.float32) - frames).reshape(3, *take.scene.shape[1:])
    if rng.random() < 0.3:  # Blotches in one channel, as where water has left little of it.
        blotches = [_field(take.side, rng.uniform(1.5, 4), rng) for _ in flaws]
        flaws[..., rng.choice([0, 0, 2])] += np.array(blotches) * rng.uniform(0.5, 4)
    take.scene[:3] += flaws
    take.scene[3] += _shifted(flaws[1], take.pan)


def real_snow(take: Take, rng: Generator) -> None:
    # Several layers make it as dense as it is close to the lamps.
    for _ in range(rng.choice([1, 1, 2, 4])):
        if take.real_snow:
            take.light += take.real_snow.draw(take.side, take.ages, take.shifts(_velocity(rng, 0.1, 6)), rng)


def _drifting(draw: Callable[[int, int, Generator], snow.Particles]) -> Callable[[Take, Generator], None]:
    def step(take: Take, rng: Generator) -> None:
        margin = take.side // 2
        particles, current = draw(2 * take.side, 2 * take.side, rng), _velocity(rng, 2, 30)
        # Nearer particles are larger, and faster.
        speeds = np.sqrt(particles[:, snow.BREADTH, None]) * rng.uniform(0.3, 1.2, (len(particles), 1))
        velocities = speeds * (current + rng.normal(0, 0.3 * np.hypot(*current), (len(particles), 2)))
        for light, age, pan in zip(take.light, take.ages, take.shifts(np.zeros(2, np.float32)), strict=True):
            moved = particles.copy()
            moved[:, [snow.X, snow.Y]] = (moved[:, :2] - age * velocities + pan + margin) % (
                4 * margin
            ) - margin
            light += 255 * snow.light_of(moved, take.side, take.side)

    return step


MOTIONS: dict[str, Callable[[Take, Generator], None]] = {
    **{
        step.__name__: step
        for step in (objects, structures, swimmers, parallax, ripples, overlay, flicker, interlacing, codec)
    },
    "real_snow": real_snow,
    "dim_snow": _drifting(snow.dim_particles),
    "bright_snow": _drifting(snow.real_particles),
}


def film(
    rgb: Frame, steps: dict[str, float], real: RealSnow | None, rng: Generator
) -> tuple[list[Frame], Frame]:
    """The frames with their snow, and the present one without. `rgb` is square."""
    # Just after a start, the recent frame is also the oldest.
    ages = np.array([0, 1, 1 if rng.random() < 0.08 else rng.uniform(1.8, 3.6), 1], np.float32)
    pan = _velocity(rng, 0.5, 25) * np.float32(rng.random() < 0.8)
    scene = np.repeat(rgb[None].astype(np.float32), FRAMES, axis=0)
    take = Take(scene, np.zeros_like(scene), ages, pan, real)
    scene[-1] = _shifted(scene[-1], pan)
    for name, probability in steps.items():
        if rng.random() < probability:
            MOTIONS[name](take, rng)
    clear = take.scene.clip(0, 255)
    # Aligning resamples the past, which softens it.
    snowy, softness = clear + take.light * (1 - clear / 255), rng.uniform(0.2, 0.65)
    for frame in snowy[1:3]:
        cv2.GaussianBlur(frame, (3, 3), softness, frame)
    if ages[2] == 1:
        snowy[2] = snowy[1]
    *frames, target = (cast(Frame, cv2.convertScaleAbs(frame)) for frame in (*snowy, clear[0]))
    return frames, target
