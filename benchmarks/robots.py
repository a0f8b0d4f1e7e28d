"""The README's quality headline: colour models beside stretch and CLAHE on robots' own footage.

    python benchmarks/robots.py FOLDER [--models dembff ...]

FOLDER holds stills/, with pictures at any depth, and clips/, with videos or bags. It needs no references.

Detail gain     How many times the local contrast of a murky still grows; the median.
Left murky      Murky stills whose local contrast grows by less than a quarter.
Cast            Distance of a still's mean colour from grey, in Lab units.
Clipped         Pixels that became black or burnt out.
Two views       How differently one place comes out when the camera looks a little to the left or the right.
Gripper         How much the rest of the picture changes when an orange gripper comes into view.
Drift           Colour change added in a second, as `uw-enhance evaluate` gives it, on the worst clip.

The last three are in 8-bit levels. For all but the gain, less is better.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from uw_enhance_ros.evaluation.appearance import appearance
from uw_enhance_ros.evaluation.figures import FIGURES
from uw_enhance_ros.evaluation.methods import Method, load_baselines, load_models
from uw_enhance_ros.evaluation.overview import look_over
from uw_enhance_ros.evaluation.progress import unseen
from uw_enhance_ros.evaluation.sampling import Selection, open_excerpts
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media import open_cameras
from uw_enhance_ros.metrics import at_scoring_size, effect

WIDTH = 480
#: Local contrast is the mean distance of lightness, 0 to 100, from its mean in a square this wide.
NEIGHBOURHOOD = 31
#: A still with less local contrast than this counts as murky.
MURKY = 3.5
IDLE_GAIN = 1.25
GLANCE = WIDTH // 10
ORANGE = (235, 120, 20)


def local_contrast(rgb: Frame) -> float:
    lightness = cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[..., 0]
    # The small blur keeps sensor noise from counting.
    return float(np.abs(cv2.blur(lightness, (3, 3)) - cv2.blur(lightness, (NEIGHBOURHOOD,) * 2)).mean())


def score_still(method: Method, rgb: Frame) -> dict[str, float]:
    output, height = method.enhance(rgb), len(rgb)
    before, after = (appearance(at_scoring_size(frame)) for frame in (rgb, output))
    left, right = method.enhance(rgb[:, :-GLANCE].copy()), method.enhance(rgb[:, GLANCE:].copy())
    reaching = rgb.copy()
    reaching[height * 3 // 4 :, WIDTH * 2 // 5 : WIDTH * 3 // 5] = ORANGE
    upper_half = np.s_[: height // 2]
    contrast = local_contrast(rgb)
    return {
        "gain": local_contrast(output) / contrast if 0 < contrast < MURKY else np.nan,
        "cast": after["cast"],
        "clipped": max(after["clipped"] - before["clipped"], 0),
        "two_views": effect(left[:, GLANCE:], right[:, :-GLANCE]),
        "gripper": effect(output[upper_half], method.enhance(reaching)[upper_half]),
    }


def worst_drifts(clips: list[Path], methods: list[Method]) -> dict[str, float]:
    worst = dict.fromkeys((method.name for method in methods), 0.0)
    for excerpt in (each for clip in clips for each in open_excerpts(clip, Selection())):
        frames = look_over(excerpt, methods, unseen).drift
        for name in worst:
            if drifts := [frame.scores[name]["drift"] for frame in frames if frame.scores[name]]:
                worst[name] = max(worst[name], float(np.quantile(drifts, FIGURES["drift"].quantile)))
    return worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", default=["dembff"], help="names, weights files or chains")
    options = parser.parse_args()

    methods = [*load_baselines(), *load_models(options.models)]
    originals = (shot.rgb for shot in open_cameras(options.folder / "stills")[0].frames())
    stills = [
        cv2.resize(rgb, (WIDTH, WIDTH * len(rgb) // rgb.shape[1]), interpolation=cv2.INTER_AREA)
        for rgb in originals
    ]
    clips = sorted((options.folder / "clips").iterdir())
    drifts = worst_drifts(clips, methods)

    murky = sum(0 < local_contrast(rgb) < MURKY for rgb in stills)
    print(f"{len(stills)} stills, {murky} of them murky, and {len(clips)} clips\n")
    print(
        "| Method | Detail gain | Left murky | Cast | Clipped | Two views | Gripper | Drift |\n"
        + "|---" * 8
        + "|"
    )
    for method in methods:
        scores = [score_still(method, rgb) for rgb in stills]
        gains = np.array([each["gain"] for each in scores if not np.isnan(each["gain"])])
        mean = {key: np.mean([each[key] for each in scores]) for key in scores[0]}
        cells = f"{np.median(gains):.2f} | {np.mean(gains < IDLE_GAIN):.0%} | "
        cells += "{cast:.1f} | {clipped:.1f}% | {two_views:.1f} | {gripper:.1f}".format(**mean)
        print(f"| {method.name} | {cells} | {drifts[method.name]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
