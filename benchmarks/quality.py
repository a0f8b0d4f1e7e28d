"""The quality figures of docs/results.md, through the public Enhancer.

python benchmarks/quality.py DATA [--model dembff] [--weights FILE] [--split val]

DATA holds lsui/, haze/ and rain/, each with SPLIT/input and SPLIT/target.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from uw_enhance_ros import Enhancer
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.media.images import read_rgb
from uw_enhance_ros.media.pairs import match_pairs
from uw_enhance_ros.metrics import mean_psnr, psnr, ssim
from uw_enhance_ros.pipeline.weights import load_network, read_card, save_network
from uw_enhance_ros.simulate import camera, snow

Pairs = list[tuple[Frame, Frame]]
#: At 720p, one reference in this many is scored.
LARGE_STRIDE = 2


def report(title: str, enhancer: Enhancer, pairs: Iterable[tuple[Frame, Frame]]) -> None:
    rows = []
    for source, target in pairs:
        output = enhancer(source)
        rows.append((psnr(source, target), psnr(output, target), ssim(output, target)))
    before, after, similarity = zip(*rows, strict=True)
    first, last = mean_psnr(before), mean_psnr(after)
    median = np.median(np.minimum(after, 60) - np.minimum(before, 60))
    gains = f"{last - first:+.2f} | {median:+.2f}"
    print(f"| {title} | {first:.2f} | {last:.2f} | {gains} | {np.mean(similarity):.3f} |", flush=True)


def read_pairs(folder: Path) -> Pairs:
    return [(read_rgb(a), read_rgb(b)) for a, b in match_pairs(folder / "input", folder / "target")]


def spoiled(targets: Iterable[Frame], spoil: Callable[[Frame], Frame]) -> Iterable[tuple[Frame, Frame]]:
    return ((spoil(target), target) for target in targets)


def msrb(task: int) -> Callable[[Frame], Frame]:
    rng = np.random.default_rng(task)
    return lambda rgb: snow.add_particles(rgb, snow.msrb_particles(task, *rgb.shape[:2], rng))


def blurred(rgb: Frame) -> Frame:
    return camera.defocus(rgb, 1)


def fine_contrast(rgb: Frame) -> float:
    """Against the contrast of larger shapes, so that removing haze does not count as sharpening."""
    fine, coarse = (np.abs(cv2.Laplacian(x, cv2.CV_32F)).mean() for x in (rgb, cv2.pyrDown(cv2.pyrDown(rgb))))
    return float(fine / coarse)


def dembff(model: str, data: Path, split: str) -> None:
    enhancer, pairs = Enhancer(model), read_pairs(data / "lsui" / split)
    targets = [target for _, target in pairs]
    report("LSUI", enhancer, pairs)
    with tempfile.TemporaryDirectory() as folder:
        card, path = read_card(model), Path(folder, "no-maps.safetensors")
        save_network(load_network(model), replace(card, config=card.config | {"maps": False}), path)
        report("LSUI, the trunk's maps switched off", Enhancer(path), pairs)
    report("References", enhancer, zip(targets, targets, strict=True))
    report("References, blurred", enhancer, spoiled(targets, blurred))
    # Against the model's own result for the sharp picture, so that a change of colour does not count.
    sharp, soft = ([enhancer(spoil(rgb)) for rgb in targets] for spoil in (np.copy, blurred))
    unsharpened = mean_psnr([psnr(blurred(rgb), rgb) for rgb in sharp])
    print(f"Blur undone, apart from colour: {mean_psnr(list(map(psnr, soft, sharp))) - unsharpened:+.2f} dB")
    few = targets[::LARGE_STRIDE]
    tiled = (cv2.copyMakeBorder(rgb, 232, 232, 512, 512, cv2.BORDER_REFLECT) for rgb in few)
    report("References mirrored out to 720p, blurred", enhancer, spoiled(tiled, blurred))
    enlarged = (cv2.resize(rgb, (1280, 720), interpolation=cv2.INTER_CUBIC) for rgb in few)
    report("References enlarged to 720p, blurred", enhancer, spoiled(enlarged, blurred))
    rng = np.random.default_rng(0)
    for title, frames in ("sharp", targets), ("noisy", [camera.add_noise(rgb, 6, rng) for rgb in targets]):
        ratio = np.mean([fine_contrast(enhancer(rgb)) / fine_contrast(rgb) for rgb in frames])
        print(f"Fine contrast of {title} references, out over in: {ratio:.3f}")


def uirnet(model: str, data: Path, split: str) -> None:
    enhancer = Enhancer(model)
    targets = [target for _, target in read_pairs(data / "lsui" / split)]
    for task in (1, 2):
        report(f"Task {task} snow", enhancer, spoiled(targets, msrb(task)))
        report(f"Task {task} snow, mono", enhancer, spoiled(map(camera.to_grey, targets), msrb(task)))
    report("No snow", enhancer, zip(targets, targets, strict=True))


def student(model: str, data: Path, split: str) -> None:
    enhancer = Enhancer(model)
    sets = {name: read_pairs(data / name / split) for name in ("lsui", "haze", "rain")}
    for name, pairs in sets.items():
        report(name, enhancer, pairs)
    report("Task 2 snow", enhancer, spoiled((target for _, target in sets["lsui"]), msrb(2)))
    add_snow = msrb(2)
    report("lsui with task 2 snow", enhancer, ((add_snow(source), target) for source, target in sets["lsui"]))
    for name, pairs in sets.items():
        report(f"{name} references", enhancer, ((target, target) for _, target in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    tests = {"dembff": dembff, "dembff-lsui": dembff, "uirnet": uirnet, "student": student}
    parser.add_argument("--model", choices=tests, help="whose tests; all by default")
    parser.add_argument("--weights", help="a file to score in place of the shipped one")
    parser.add_argument("--split", default="test", help="choose on val, and only report on test")
    arguments = parser.parse_args()
    for name in [arguments.model] if arguments.model else tests:
        print(f"\n| {name} | dB in | dB out | Gain | Median gain | SSIM |\n|---|---|---|---|---|---|")
        tests[name](arguments.weights or name, arguments.data, arguments.split)


if __name__ == "__main__":
    main()
