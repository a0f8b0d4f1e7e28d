"""`stretch`: each channel's darkest to brightest, over the full range. A stream smooths it like any other."""

from dataclasses import replace

import numpy as np

from uw_enhance_ros.correction import Correction
from uw_enhance_ros.frames import Floats
from uw_enhance_ros.pipeline.backend import Backend, Image
from uw_enhance_ros.pipeline.stages import Stage
from uw_enhance_ros.pipeline.stages.correcting import Correcting
from uw_enhance_ros.pipeline.stages.neutral import NEUTRAL
from uw_enhance_ros.pipeline.survey import Survey

#: The share of the pixels that is given up at each end.
OUTLIERS = 0.005
#: A channel with a narrower range is flat, and is left alone.
FLAT = 1.5 / 255


def stretch(survey: Survey) -> Correction[Floats]:
    values = np.sort(survey.shrunk[::2, ::2].reshape(-1, 3).T)
    skipped = round(OUTLIERS * values.shape[1])
    low, high = values[:, [skipped]], values[:, [-1 - skipped]]
    stretched = (NEUTRAL.curves - low) / np.maximum(high - low, FLAT)
    return replace(NEUTRAL, curves=np.where(high - low < FLAT, NEUTRAL.curves, stretched))


def open_stages(model: str, backend: Backend[Image]) -> list[Stage[Image]]:
    return [Correcting(backend, stretch)]
