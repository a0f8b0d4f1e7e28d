"""Scores a weights file through the public Enhancer, as users will run it."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from training.degrade import Pair, degrade
from training.pairs import PairedSet
from training.recipe import Recipe
from uw_enhance_ros import Enhancer
from uw_enhance_ros.frames import Frame
from uw_enhance_ros.metrics import mean_psnr, psnr, ssim

Scores = dict[str, dict[str, float]]
SHOWN, SHOWN_SIDE = 4, 192


def fixed_pairs(paired: PairedSet, recipe: Recipe) -> Iterator[Pair]:
    """The same pairs, degraded the same way, at every call."""
    count, side = min(len(paired), recipe.validation_limit), recipe.sampling.resize
    for index in np.linspace(0, len(paired) - 1, count).round().astype(int):
        pair = list(paired[index])
        if side:
            pair = [cast(Frame, cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA)) for rgb in pair]
        steps = paired.source.degrade | paired.source.overlay
        yield degrade(pair[0], pair[1], steps, np.random.default_rng(index))


def validate(
    model: str | Path, sets: dict[str, PairedSet], recipe: Recipe, device: str
) -> tuple[Scores, dict[str, Frame]]:
    """Each set's scores, and a sheet with rows of inputs, outputs and targets."""
    enhancer = Enhancer(model, device=device)
    scores, sheets = {}, {}
    for name, paired in sets.items():
        before, after, similarity = [], [], []
        columns: list[Frame] = []
        for source, target in fixed_pairs(paired, recipe):
            output = enhancer(source)
            before.append(psnr(source, target))
            after.append(psnr(output, target))
            similarity.append(ssim(output, target))
            if len(columns) < SHOWN:
                columns.append(
                    np.vstack(
                        [cast(Frame, cv2.resize(x, (SHOWN_SIDE,) * 2)) for x in (source, output, target)]
                    )
                )
        scores[name] = {
            "input_psnr": round(mean_psnr(before), 2),
            "psnr": round(mean_psnr(after), 2),
            "ssim": round(float(np.mean(similarity)), 4),
        }
        sheets[name] = np.hstack(columns)
    return scores, sheets


def describe(scores: Scores) -> str:
    return "\n".join(
        f"  {name}: {score['psnr']:.2f} dB, SSIM {score['ssim']:.3f} (input {score['input_psnr']:.2f} dB)"
        for name, score in scores.items()
    )
