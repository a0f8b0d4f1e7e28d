"""What a stream does to real marine snow, and to real clips with and without simulated snow.

    python benchmarks/snow.py SNOWY_VIDEO LEFT TOP RIGHT BOTTOM CLIPS [--models uirnet ...]

The box is open water in SNOWY_VIDEO. CLIPS is a folder of videos without snow.
"""

import argparse
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from uw_enhance_ros import Enhancer
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.camera import Shot
from uw_enhance_ros.media.sources import open_cameras
from uw_enhance_ros.metrics import find_features, mean_psnr, psnr, verified_matches
from uw_enhance_ros.simulate.snow import DriftingSnow

#: Frames read of each video, and how many of them a stream gets before it is judged.
FRAMES, SETTLING = 32, 16
#: A speck is visible once it is this many levels above its surroundings.
VISIBLE = 10
CLIP_SIZE, DENSITY = (640, 360), 2


def read(path: Path) -> list[Shot]:
    return list(islice(open_cameras(path)[0].frames(), FRAMES))


def played(enhancer: Enhancer, frames: list[Frame], shots: list[Shot]) -> list[Frame]:
    stream = enhancer.stream()
    return [stream(rgb, shot.stamp) for rgb, shot in zip(frames, shots, strict=True)][SETTLING:]


def specks(rgb: Frame) -> int:
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    standing = cv2.subtract(cv2.GaussianBlur(grey, (0, 0), 1), cv2.medianBlur(grey, 25))
    return cv2.connectedComponents((standing >= VISIBLE).astype(np.uint8))[0] - 1


def matches(frames: list[Frame]) -> int:
    return verified_matches(find_features(frames[0]), find_features(frames[-1]))


def fidelity(frames: list[Frame], clear: list[Frame]) -> float:
    return mean_psnr(list(map(psnr, frames, clear[SETTLING:])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("video", type=Path)
    parser.add_argument("box", type=int, nargs=4)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--models", nargs="+", default=["uirnet"], help="models that leave colour alone")
    arguments = parser.parse_args()
    left, top, right, bottom = arguments.box

    shots = read(arguments.video)
    frames = [shot.rgb for shot in shots]
    results = {"raw": frames[SETTLING:]}
    for model in "dembff", "student", *arguments.models, *(f"{name}+dembff" for name in arguments.models):
        results[model] = played(Enhancer(model), frames, shots)
    for name, result in results.items():
        print(
            f"{name}: {np.mean([specks(rgb[top:bottom, left:right]) for rgb in result]):.0f} specks a frame"
        )

    for model in arguments.models:
        enhancer, rows = Enhancer(model), []
        for shots in map(read, sorted(arguments.clips.iterdir())):
            clear = [cv2.resize(shot.rgb, CLIP_SIZE, interpolation=cv2.INTER_AREA) for shot in shots]
            drifting = DriftingSnow(density=DENSITY)
            snowy = [drifting.over(rgb, shot.stamp) for rgb, shot in zip(clear, shots, strict=True)]
            kinds = (
                clear[SETTLING:],
                played(enhancer, clear, shots),
                snowy[SETTLING:],
                played(enhancer, snowy, shots),
            )
            rows.append([[fidelity(kind, clear), matches(kind)] for kind in kinds])
        titles = "clear", f"clear, through {model}", "snowy", f"snowy, through {model}"
        for title, (decibels, count) in zip(titles, np.mean(rows, axis=0), strict=True):
            print(f"{title}: {decibels:.1f} dB, {count:.1f} matches")


if __name__ == "__main__":
    main()
