"""`track`: a grey picture in which every part has the same brightness and contrast, for trackers.

It subtracts the local mean and divides by the local spread. The constants were tuned together, for ORB
matches, optical flow and AprilTags on robots' footage.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, cast

import cv2
import numpy as np

from uw_enhance_ros.correction import PATCH, PATCHES, SURVEY, THUMBNAIL, Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.backend import Backend, Image
from uw_enhance_ros.pipeline.stages import Eye, Moment, Stage, Step
from uw_enhance_ros.pipeline.stages.correcting import Correcting
from uw_enhance_ros.pipeline.stages.neutral import NEUTRAL
from uw_enhance_ros.pipeline.survey import Survey

LEVEL = 1 / 255
#: The grey that trackers make of a colour frame, and the one that codecs keep best.
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
#: The share of a 3x3 blur that is mixed in. More steadies corners, and less keeps small markers legible.
BLUR = 0.7
#: The Gaussian sigmas of the mean and the spread, across and down, in cells of the maps.
MEAN_SIGMAS, SPREAD_SIGMAS = (1.11, 1.51), (1.9, 2.6)
#: The gain is CONTRAST / (spread + CONTRAST / MOST_GAIN).
CONTRAST, MOST_GAIN = 130 * LEVEL, 21
#: Above the middle, since a marker detector looks for black on white, and shadows are deeper than highlights.
BRIGHTNESS = 165 * LEVEL
#: The share of the local mean that stays.
KEPT_SHADING = 0.04
#: A spread of this many times the sensor's noise, plus a codec's steps, is as likely noise as scene.
NOISE_SHARE, CODEC_STEPS = 0.49, 1.24 * LEVEL
#: The mean size of white noise's second difference, in sigmas.
_SECOND_DIFFERENCE = 1.95


def _local_mean(plane: Floats, sigmas: tuple[float, float]) -> Floats:
    cells = cv2.resize(plane, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    return cast(Floats, cv2.GaussianBlur(cells, (0, 0), sigmaX=sigmas[0], sigmaY=sigmas[1]))


def _noise(patches: Floats) -> float:
    """The sensor's sigma, from the smoother of the full-size squares."""
    bends = np.abs(np.diff(patches.reshape(PATCHES, PATCH, PATCHES, PATCH), 2)).mean(axis=(1, 3))
    return float(np.sort(bends, axis=None)[bends.size // 4]) / _SECOND_DIFFERENCE


def even_out(survey: Survey) -> Correction[Floats]:
    grey = cast(Floats, cv2.cvtColor(survey.shrunk, cv2.COLOR_RGB2GRAY))
    mean = _local_mean(grey, MEAN_SIGMAS)
    spread = _local_mean(cast(Floats, cv2.absdiff(grey, cv2.resize(mean, (SURVEY, SURVEY)))), SPREAD_SIGMAS)

    # Open water holds nothing but noise, and keeps a gain near 1.
    signal = np.square(np.square(spread / (NOISE_SHARE * _noise(survey.patches) + CODEC_STEPS)))
    is_scene = signal / (signal + 1)
    gain = 1 + is_scene * (CONTRAST / (spread + CONTRAST / MOST_GAIN) - 1)
    offset = BRIGHTNESS + KEPT_SHADING * (mean - mean.mean()) - gain * mean
    return replace(
        NEUTRAL,
        sharpen=np.eye(3, dtype=np.float32) * np.float32(-BLUR),
        matrix=np.array([LUMA] * 3),
        maps=np.array([gain] * 3 + [offset] * 3, np.float32),
    )


@dataclass(frozen=True)
class _EachEyeAlone(Generic[Image]):
    """Maps this fine belong to one eye's view. The same formula on both eyes is what makes them match."""

    step: Step[Image]

    def start(self) -> Step[Image]:
        return self

    def __call__(self, eyes: Sequence[Eye[Image]], moment: Moment) -> list[Image]:
        return [self.step([eye], moment)[0] for eye in eyes]


def open_stages(model: str, backend: Backend[Image]) -> list[Stage[Image]]:
    # It has nothing to smooth or hold: a part of the scene looks the same wherever and whenever it is seen.
    return [_EachEyeAlone(Correcting(backend, even_out, fixed=True).start())]
