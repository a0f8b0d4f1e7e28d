"""The steps that recipes name to turn a pair of pictures into another pair."""

from collections.abc import Callable, Collection

import numpy as np
from numpy.random import Generator

from training.degrade import colours, scenes, specks
from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.simulate import camera, snow, water

Pair = tuple[Frame, Frame]
Step = Callable[[Frame, Frame, Generator], Pair]


def on_input(change: Callable[[Frame, Generator], Frame]) -> Step:
    """A fault, which the network must undo."""
    return lambda source, target, rng: (change(source, rng), target)


def on_both(change: Callable[[Frame, Generator], Frame]) -> Step:
    """A variation, drawn alike for both pictures, which the network must leave alone."""

    def step(source: Frame, target: Frame, rng: Generator) -> Pair:
        seed = rng.integers(2**32)
        changed = change(target, np.random.default_rng(seed))
        return changed if source is target else change(source, np.random.default_rng(seed)), changed

    return step


def particles(draw: Callable[[int, int, Generator], snow.Particles]) -> Step:
    return on_input(lambda rgb, rng: snow.add_particles(rgb, draw(rgb.shape[0], rgb.shape[1], rng)))


STEPS: dict[str, Step] = {
    "water": on_input(water.random_water),
    "silt": on_input(colours.silt),
    "tint": on_input(colours.tint),
    "solved": lambda _, target, rng: (target, target),
    "haze": on_input(water.random_haze),
    "lamp": colours.lamp,
    "milder": colours.milder,
    "nearly_solved": colours.nearly_solved,
    "paler_water": colours.paler_water,
    "unreddened": colours.unreddened,
    "dark": on_input(colours.darken),
    "exposure": on_input(lambda rgb, rng: colours.regrade(rgb, rng, reach=0.1)),
    "blur": on_input(lambda rgb, rng: camera.defocus(rgb, rng.uniform(0.6, 1.4))),
    "noise": on_input(lambda rgb, rng: camera.add_noise(rgb, rng.uniform(0.5, 4), rng)),
    "blotches": on_input(specks.blotches),
    "jpeg": on_input(lambda rgb, rng: camera.compress(rgb, int(rng.integers(60, 96)))),
    "msrb1": particles(lambda height, width, rng: snow.msrb_particles(1, height, width, rng)),
    "msrb2": particles(lambda height, width, rng: snow.msrb_particles(2, height, width, rng)),
    "varied_msrb": particles(specks.varied_msrb),
    "spots": particles(snow.light_spots),
    "real_snow": particles(snow.real_particles),
    "dim_snow": particles(snow.dim_particles),
    "video_snow": on_input(specks.video_snow),
    "falling_snow": particles(snow.falling_snow),
    "rain": particles(snow.rain),
    "other_water": on_both(colours.other_water),
    "two_lights": on_both(colours.two_lights),
    "unlit": on_both(lambda rgb, rng: colours.darken(colours.darken(rgb, rng), rng)),
    "vivid": on_both(colours.vivid),
    "night": on_both(colours.darken),
    "blank": on_both(scenes.blank),
    "closer": on_both(scenes.closer),
    "regrade": on_both(lambda rgb, rng: colours.regrade(rgb, rng, reach=0.15)),
    "stretch": on_both(colours.stretch),
    "bare": on_both(scenes.bare),
    "widen": on_both(scenes.widen),
    "enlarge": on_both(scenes.enlarge),
    "grey": on_both(lambda rgb, _: camera.to_grey(rgb)),
    "recolour": on_both(colours.recolour),
    "murky": on_both(water.random_water),
    "crisp": on_both(lambda rgb, rng: camera.oversharpen(rgb, rng.uniform(0.2, 1.2), rng.uniform(0.6, 1.2))),
    "grain": on_both(lambda rgb, rng: camera.add_noise(rgb, rng.uniform(1, 8), rng)),
    "light": on_both(scenes.bright_light),
    "open_water": on_both(scenes.open_water),
    "mesh": on_both(scenes.mesh),
    "worn_mesh": on_both(scenes.worn_mesh),
    "codec": on_both(specks.codec),
    "video_camera": on_both(specks.video_camera),
}


def check_steps(steps: dict[str, float], known: Collection[str] = STEPS) -> None:
    if unknown := [name for name in steps if name not in known]:
        raise EnhanceError(f"unknown degradation {unknown[0]!r}: choose from {', '.join(known)}")


def degrade(source: Frame, target: Frame, steps: dict[str, float], rng: Generator) -> Pair:
    for name, probability in steps.items():
        if rng.random() < probability:
            source, target = STEPS[name](source, target, rng)
    return source, target
