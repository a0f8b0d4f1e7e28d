"""Marine snow: MSRB's particles, light spots, and what a real camera sees. Everything is seeded."""

from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from uw_enhance_ros.jit import kernel

Bytes = NDArray[np.uint8]
#: One row a particle.
Particles = NDArray[np.float32]
X, Y, LENGTH, BREADTH, ANGLE, EDGE, RIM, ROUGHNESS, RED = range(9)  # Green and blue follow.
#: Counts are given for a frame of this area, which is MSRB's.
UNIT_AREA = 384 * 384


@kernel
def _draw(light: NDArray[np.float32], particles: Particles) -> None:
    """Add soft elliptic plateaus. A rim lowers the middle, and roughness makes the outline wander."""
    height, width = light.shape[:2]
    for particle in particles:
        length, breadth, angle, edge = particle[LENGTH], particle[BREADTH], particle[ANGLE], particle[EDGE]
        cos, sin = np.cos(angle), np.sin(angle)
        # An edge is never sharper than a pixel.
        soft = max(edge, 0.5 / breadth)
        extent = (1 + soft) * (1 + particle[ROUGHNESS])
        across, down = (
            extent * np.hypot(length * cos, breadth * sin),
            extent * np.hypot(length * sin, breadth * cos),
        )
        for y in range(max(int(particle[Y] - down), 0), min(int(particle[Y] + down) + 1, height)):
            for x in range(max(int(particle[X] - across), 0), min(int(particle[X] + across) + 1, width)):
                dx, dy = x - particle[X], y - particle[Y]
                u, v = (dx * cos + dy * sin) / length, (dy * cos - dx * sin) / breadth
                radius = np.sqrt(u * u + v * v)
                if particle[ROUGHNESS] > 0:
                    radius *= 1 + particle[ROUGHNESS] * np.sin(3 * u + 7 * angle) * np.sin(
                        4 * v + 11 * length
                    )
                inside = min(max((1 + soft - radius) / (2 * soft), 0.0), 1.0)
                value = (
                    inside * inside * (3 - 2 * inside) * (1 - particle[RIM] * max(1 - radius * radius, 0.0))
                )
                for channel in range(3):
                    light[y, x, channel] += value * particle[RED + channel]


def light_of(particles: Particles, height: int, width: int) -> NDArray[np.float32]:
    """What the particles add to a picture, in 0..1."""
    light = np.zeros((height, width, 3), np.float32)
    _draw(light, particles)
    return light


def add_particles(rgb: Bytes, particles: Particles, *, ringing: float = 0, ring_width: float = 1.5) -> Bytes:
    """`ringing` is a video camera's edge enhancement, which draws a dark halo around each particle."""
    light: Any = light_of(particles, rgb.shape[0], rgb.shape[1])
    if ringing:
        light = cv2.GaussianBlur(light, (0, 0), 0.7)
        edges = (light - cv2.GaussianBlur(light, (0, 0), ring_width)).mean(axis=2, keepdims=True)
        # Cameras limit the bright side of the overshoot, so the halo can be as deep as the particle is high.
        light = np.minimum(light + ringing * edges, 1.7 * light)
    return cast(Bytes, cv2.addWeighted(rgb, 1, light, 255, 0, dtype=cv2.CV_8U))


@dataclass(frozen=True)
class Kind:
    """The ranges of one kind of particle. Sizes are semi-axes in pixels, and peaks are in 0..1."""

    size: tuple[float, float]
    peak: tuple[float, float]
    edge: tuple[float, float] = (0.05, 0.25)
    aspect: tuple[float, float] = (0.7, 1.0)
    #: The share with a raised rim (MSRB's V type). The rest are flat-topped (H).
    rimmed: float = 0.3
    roughness: float = 0.0

    def scatter(self, count: float, height: int, width: int, rng: np.random.Generator) -> Particles:
        """`count` particles in each UNIT_AREA, on average."""
        number = rng.poisson(count * height * width / UNIT_AREA)
        particles = np.zeros((number, 11), np.float32)
        particles[:, [X, Y]] = rng.random((number, 2)) * (width, height)
        particles[:, LENGTH] = rng.uniform(*self.size, number)
        particles[:, BREADTH] = particles[:, LENGTH] * rng.uniform(*self.aspect, number)
        particles[:, ANGLE] = rng.uniform(0, np.pi, number)
        particles[:, EDGE] = rng.uniform(*self.edge, number)
        particles[:, RIM] = (rng.random(number) < self.rimmed) * rng.uniform(0.2, 0.6, number)
        particles[:, ROUGHNESS] = rng.uniform(0, self.roughness, number)
        particles[:, RED:] = rng.uniform(*self.peak, (number, 1))
        return particles


SMALL = Kind(size=(0.5, 3), peak=(0.03, 0.45))
LARGE = Kind(size=(3, 16), peak=(0.03, 0.45))
SPOT = Kind(size=(2, 14), peak=(0.15, 0.8), edge=(0.3, 0.9), aspect=(0.5, 1), rimmed=0)
SPECK = Kind(size=(0.6, 2.2), peak=(0.06, 0.7), edge=(0.3, 0.9), aspect=(0.6, 1), rimmed=0)
FLAKE = Kind(size=(2, 5), peak=(0.1, 0.6), edge=(0.2, 0.7), aspect=(0.5, 1), rimmed=0.1, roughness=0.4)
STREAK = Kind(size=(8, 24), peak=(0.05, 0.55), edge=(0.5, 0.9), rimmed=0)
DISC = Kind(size=(5, 16), peak=(0.04, 0.25), edge=(0.08, 0.5), aspect=(0.85, 1))
MOTE = Kind(size=(0.6, 2.2), peak=(0.015, 0.12), edge=(0.6, 1), aspect=(0.6, 1), rimmed=0)
GLOW = Kind(size=(2, 7), peak=(0.015, 0.16), edge=(0.4, 1), aspect=(0.55, 1), rimmed=0)


def dim_particles(height: int, width: int, rng: np.random.Generator) -> Particles:
    """Dense, soft and faint, as most snow is under a vehicle's lamps."""
    kinds = ((MOTE, 3000), (GLOW, 400))
    particles = np.vstack(
        [kind.scatter(most * rng.random() ** 2, height, width, rng) for kind, most in kinds]
    )
    particles[:, RED:] *= rng.uniform(0.5, 1.5) * rng.uniform((0.7, 0.9, 0.6), 1)
    return particles


def msrb_particles(task: int, height: int, width: int, rng: np.random.Generator) -> Particles:
    """Task 1 has only small particles; in task 2, three in ten are large."""
    count = rng.uniform(100, 600)
    if task == 1:
        return SMALL.scatter(count, height, width, rng)
    return np.vstack(
        [SMALL.scatter(0.7 * count, height, width, rng), LARGE.scatter(0.3 * count, height, width, rng)]
    )


def light_spots(height: int, width: int, rng: np.random.Generator) -> Particles:
    """Bright, soft spots of three grain sizes, in the manner of MSIRB."""
    kinds = ((SPECK, 300), (FLAKE, 80), (SPOT, 30))
    return np.vstack([kind.scatter(most * rng.uniform(0.3, 1), height, width, rng) for kind, most in kinds])


def real_particles(height: int, width: int, rng: np.random.Generator) -> Particles:
    """Specks and flakes that streak with motion, and faint defocused discs, in the lamp's colour."""
    sharp = np.vstack(
        [
            kind.scatter(most * rng.uniform(0.1, 1), height, width, rng)
            for kind, most in ((SPECK, 600), (FLAKE, 90))
        ]
    )
    if rng.random() < 0.5:
        travel = rng.uniform(1, 9) * rng.random(len(sharp))
        sharp[:, RED:] *= ((sharp[:, LENGTH] / (sharp[:, LENGTH] + travel)) ** 0.3)[:, None]
        sharp[:, LENGTH] += travel
        sharp[:, ANGLE] = rng.uniform(0, np.pi) + rng.normal(0, 0.25, len(sharp))
    particles = np.vstack([sharp, DISC.scatter(rng.uniform(0, 40), height, width, rng)])
    lamp = rng.uniform((0.65, 0.85, 0.65), 1)
    particles[:, RED:] *= lamp / lamp.max() * rng.uniform(0.85, 1.1, (len(particles), 3))
    return particles


def video_particles(height: int, width: int, rng: np.random.Generator) -> Particles:
    """Real snow in open water: from sparse to dense, mostly faint, and doubled by an interlaced camera."""
    particles = np.vstack([real_particles(height, width, rng) for _ in range(rng.integers(1, 4))])
    small = particles[:, BREADTH] < 4.2
    particles[small, RED:] *= rng.uniform(0.15, 0.8, (small.sum(), 1)) * rng.uniform(0.4, 1)
    particles = particles[small | (rng.random(len(particles)) < 0.5)]
    if rng.random() < 0.5:
        return particles
    second = particles[particles[:, BREADTH] < 4.2]
    travel = second[:, LENGTH] * rng.uniform(1, 2.2, len(second))
    second[:, X] += travel * np.cos(second[:, ANGLE])
    second[:, Y] += travel * np.sin(second[:, ANGLE])
    return np.vstack([particles, second])


def falling_snow(height: int, width: int, rng: np.random.Generator) -> Particles:
    """Snow in air: bright, ragged flakes that slant with the wind."""
    particles = light_spots(height, width, rng)
    particles[:, LENGTH] *= rng.uniform(1, 2)
    particles[:, ANGLE] = rng.normal(np.pi / 2, 0.4) + rng.normal(0, 0.15, len(particles))
    return particles


def rain(height: int, width: int, rng: np.random.Generator) -> Particles:
    """Long, thin streaks that slant with the wind."""
    particles = STREAK.scatter(rng.uniform(120, 450), height, width, rng)
    particles[:, LENGTH] *= rng.uniform(0.5, 1.4)
    particles[:, BREADTH] = rng.uniform(0.5, 1.3, len(particles))
    particles[:, ANGLE] = np.pi / 2 + rng.uniform(-0.5, 0.5) + rng.normal(0, 0.03, len(particles))
    particles[:, RED:] *= rng.uniform(0.5, 1.2)
    return particles


class DriftingSnow:
    """Particles that sink and drift through a video, the nearer ones faster. They scale with the frame."""

    HEIGHT, WIDTH = 360, 640

    def __init__(self, seed: int = 0, density: float = 1.0) -> None:
        rng = np.random.default_rng(seed)
        kinds = ((SPECK, 120), (FLAKE, 15), (DISC, 5), (MOTE, 600), (GLOW, 80))
        self._particles = np.vstack(
            [kind.scatter(density * n, self.HEIGHT, self.WIDTH, rng) for kind, n in kinds]
        )
        nearness = np.sqrt(self._particles[:, LENGTH, None])
        self._velocity = nearness * rng.normal((-18, 32), 10, (len(self._particles), 2))

    def over(self, rgb: Bytes, seconds: float) -> Bytes:
        height, width = rgb.shape[:2]
        particles = self._particles.copy()
        # Particles wrap around just outside the frame.
        position = (
            particles[:, [X, Y]] / (self.WIDTH, self.HEIGHT) + self._velocity * seconds / self.HEIGHT
        ) % 1
        particles[:, [X, Y]] = (position * 1.1 - 0.05) * (width, height)
        particles[:, [LENGTH, BREADTH]] *= np.sqrt(height * width / (self.HEIGHT * self.WIDTH))
        return add_particles(rgb, particles)
