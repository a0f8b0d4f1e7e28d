"""How many bits of a 16-bit sample a sensor fills."""

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.messages.types import Samples

_SENSOR_DEPTHS = (10, 12, 14, 16)
_HOT_SPOT_PIXELS = 4  # across; demosaicing spreads one hot pixel over three
_SMALL_FRAME = 100  # rows or columns, below which a real highlight may be that small


class BitDepth:
    """One camera's bit depth: `bits` as given, or with 0 the least of 10, 12, 14 and 16 that fits so far.

    An estimate only ever grows, so a dark scene does not change the exposure, and hot pixels do not count.
    Raises EnhanceError for a depth that no sensor has.
    """

    def __init__(self, bits: int = 0) -> None:
        if bits != 0 and not 8 <= bits <= 16:
            raise EnhanceError(f"bit_depth must be from 8 to 16, or 0 for auto, not {bits}")
        self.automatic = bits == 0
        self.bits = bits or _SENSOR_DEPTHS[0]
        self.seen = False  # whether any 16-bit frame has been observed

    @property
    def settled(self) -> bool:
        """Whether no frame can change `bits` any more."""
        return not self.automatic or self.bits == _SENSOR_DEPTHS[-1]

    def observe(self, samples: Samples) -> None:
        """Take account of a uint16 frame, HxW or HxWxC."""
        self.seen = True
        # Alpha is left out: it is often 65535 whatever the sensor.
        colour = np.atleast_3d(samples)[..., :3]
        if not self.settled and colour.max() >> self.bits:
            needed = max(self.bits, _brightest_patch(colour).bit_length())
            self.bits = next(bits for bits in _SENSOR_DEPTHS if bits >= needed)

    def to_8_bits(self, samples: Samples) -> Samples:
        return cv2.convertScaleAbs(samples, alpha=255 / (2**self.bits - 1))

    def to_16_bits(self, samples: Samples) -> Samples:
        """Scaled to the full range of uint16, where a hot pixel saturates."""
        if self.bits == 16:
            return samples
        return cv2.addWeighted(samples, 65535 / (2**self.bits - 1), samples, 0, 0)


def _brightest_patch(samples: Samples) -> int:
    """The highest level that the four corners of some small square all reach.

    That passes over hot pixels, stuck rows and columns, and counters that a camera writes into its
    first row. The corners are an even distance apart, and so of one colour in a Bayer mosaic too.
    """
    side = min(samples.shape[:2])
    apart = _HOT_SPOT_PIXELS if side >= _SMALL_FRAME else _HOT_SPOT_PIXELS // 2
    if side <= apart:
        return int(samples.max())
    rows = np.minimum(samples[:-apart], samples[apart:])
    return int(np.minimum(rows[:, :-apart], rows[:, apart:]).max())
