"""Whether a model's matches are right ones, and how well it hides a survey's seams.

    python benchmarks/trackers.py dive [--models M ...]
    python benchmarks/trackers.py seams SURVEY [--models M ...]

dive    ORB matches on the simulated dive, half a second apart and before any geometric check. One is right
        if it lies within 2 pixels of the line that the camera's true motion allows.
seams   Where neighbouring frames overlap: the difference of their smooth lightness, over their fine contrast,
        as a share of the raw frames'. A step in exposure is left out of the first figure, and in the second.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from uw_enhance_ros.evaluation.methods import RAW, Method, load_models
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.metrics.matching import USUAL_THRESHOLD, match_features, orb_features, tracker_view
from uw_enhance_ros.pipeline.stages.clahe import clahe
from uw_enhance_ros.simulate.dive import Dive

DIVE_SIZE, DIVE_SECONDS, GAP_SECONDS = (640, 480), 20, 0.5
RIGHT_PIXELS = 2
FEWEST_TO_ALIGN, ALIGNMENT_PIXELS = 15, 5
SMOOTH, FINE = (61, 61), (9, 9)


def matches(first: Frame, second: Frame, **options: int) -> tuple[np.ndarray, np.ndarray]:
    return match_features(*(orb_features(tracker_view(rgb), **options) for rgb in (first, second)))


def are_right(dive: Dive, seconds: float, here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """The camera never turns, so a right match's two rays lie in one plane with its travel."""
    before, after = dive._view(seconds), dive._view(seconds + GAP_SECONDS)
    first, second = (
        np.column_stack(
            [points[:, 0] - view.centre, np.full(len(points), view.focal), view.horizon - points[:, 1]]
        )
        for points, view in ((here, before), (there, after))
    )
    normals = np.cross(first, np.subtract(after[:3], before[:3]))
    return np.abs((normals * second).sum(axis=1)) <= RIGHT_PIXELS * np.hypot(normals[:, 0], normals[:, 2])


def report_dive(methods: list[Method]) -> None:
    dive = Dive(*DIVE_SIZE)
    pairs = {start: (dive.frame(start), dive.frame(start + GAP_SECONDS)) for start in range(DIVE_SECONDS)}
    print("| Method | Matches | Right | Share |\n" + "|---" * 4 + "|")
    for method in methods:
        right = np.concatenate(
            [
                are_right(dive, start, *matches(*map(method.enhance, pair), threshold=USUAL_THRESHOLD))
                for start, pair in pairs.items()
            ]
        )
        found, true = len(right) / len(pairs), right.sum() / len(pairs)
        print(f"| {method.name} | {found:.0f} | {true:.0f} | {right.mean():.0%} |")


def alignment(first: Frame, second: Frame) -> np.ndarray | None:
    here, there = matches(clahe(first), clahe(second))
    if len(here) < FEWEST_TO_ALIGN:
        return None
    motion, inliers = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=ALIGNMENT_PIXELS)
    return motion if motion is not None and inliers.sum() >= FEWEST_TO_ALIGN else None


def seam(first: Frame, second: Frame, motion: np.ndarray) -> np.ndarray:
    """Without the step in exposure, and with it."""
    before, after = (
        cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[..., 0] for rgb in (first, second)
    )
    covered, moved = (
        cv2.warpAffine(plane, motion, after.shape[::-1]) for plane in (np.ones_like(before), before)
    )
    shared = covered > 0.999
    sums = (
        cv2.blur(plane, SMOOTH)[shared] for plane in ((moved - after) * shared, shared.astype(np.float32))
    )
    difference = np.divide(*sums)
    contrast = np.abs(after - cv2.blur(after, FINE))[shared].mean()
    return np.abs([difference - difference.mean(), difference]).mean(axis=1) / contrast


def report_seams(methods: list[Method], survey: Path) -> None:
    frames = [shot.rgb for shot in open_cameras(survey)[0].frames()]
    motions = [alignment(*pair) for pair in pairwise(frames)]
    print(f"{sum(motion is not None for motion in motions)} pairs of {len(motions)} could be aligned\n")
    print("| Method | Seams | With exposure steps |\n" + "|---" * 3 + "|")
    seams = {}
    for method in methods:
        pairs = zip(pairwise(map(method.enhance, frames)), motions, strict=True)
        seams[method.name] = np.mean(
            [seam(*pair, motion) for pair, motion in pairs if motion is not None], axis=0
        )
        print(
            "| {} | {:.2f} | {:.2f} |".format(method.name, *seams[method.name] / seams[RAW.name]), flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("dive", "seams"))
    parser.add_argument("survey", type=Path, nargs="?", help="overlapping frames, at most 1280 pixels across")
    parser.add_argument("--models", nargs="+", default=["clahe", "track"])
    options = parser.parse_args()
    methods = [RAW, *load_models(options.models)]
    if options.measure == "dive":
        report_dive(methods)
    else:
        report_seams(methods, options.survey or parser.error("seams needs a survey"))


if __name__ == "__main__":
    main()
