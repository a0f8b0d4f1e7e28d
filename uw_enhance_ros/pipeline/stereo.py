"""Whether two eyes see the same thing well enough to share a correction."""

import numpy as np

from uw_enhance_ros.frames import Floats, Pixels
from uw_enhance_ros.pipeline.scene import Scene

#: Eyes part at any of these: a share of the brighter one's level, a cast in 0..1, or a ratio of contrasts.
EXPOSURE, CAST, CONTRAST = 0.3, 0.06, 3.0
#: Differences under this are noise, whatever their ratio.
FLOOR = 3 / 255
#: Parted eyes join again under this share of those limits, so that they do not flip to and fro.
REJOIN = 0.7
SAMPLES = 32


def _deciles(rgb: Pixels, scene: Scene) -> tuple[Floats, bool]:
    """Each channel's first, fifth and ninth decile, and whether the picture is mono."""
    samples = np.sort(scene.samples(rgb, SAMPLES) / np.float32(np.iinfo(rgb.dtype).max), axis=0)
    return samples[len(samples) * np.array([1, 5, 9]) // 10], bool(np.ptp(samples, axis=1).max() < FLOOR / 2)


def eyes_agree(frames: list[Pixels], scenes: list[Scene], *, agreed: bool) -> bool:
    (left, left_mono), (right, right_mono) = map(_deciles, frames, scenes)
    levels = sorted(float(eye[1].mean()) for eye in (left, right))
    contrasts = sorted(float((eye[2] - eye[0]).mean()) for eye in (left, right))
    difference = left[1] - right[1]
    cast = float(np.abs(difference - difference.mean()).max())
    worst = max(
        (levels[1] - levels[0]) / (EXPOSURE * levels[1] + FLOOR),
        cast / (CAST if left_mono == right_mono else FLOOR),
        contrasts[1] / (CONTRAST * (contrasts[0] + FLOOR)),
    )
    return worst < (1 if agreed else REJOIN)
