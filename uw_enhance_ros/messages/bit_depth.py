"""How many bits of a 16-bit sample a sensor fills."""

import cv2
import numpy as np

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.messages.types import Samples

_SENSOR_DEPTHS = (10, 12, 14, 16)


class BitDepth:
    """One camera's bit depth: `bits` as given, or with 0 the least of 10, 12, 14 and 16 that fits so far.

    An estimate only ever grows, so a dark scene does not change the exposure.
    Raises EnhanceError for a depth that no sensor has.
    """

    def __init__(self, bits: int = 0) -> None:
        if bits != 0 and not 8 <= bits <= 16:
            raise EnhanceError(f"bit_depth must be from 8 to 16, or 0 for auto, not {bits}")
        self.automatic = bits == 0
        self.bits = bits or _SENSOR_DEPTHS[0]

    @property
    def settled(self) -> bool:
        """Whether no frame can change `bits` any more."""
        return not self.automatic or self.bits == _SENSOR_DEPTHS[-1]

    def observe(self, samples: Samples) -> None:
        """Take account of a uint16 frame, HxW or HxWxC."""
        if not self.settled:
            # Alpha is left out: it is often 65535 whatever the sensor.
            peak = int(np.atleast_3d(samples)[..., :3].max())
            self.bits = next(bits for bits in _SENSOR_DEPTHS if bits >= max(self.bits, peak.bit_length()))

    def to_8_bits(self, samples: Samples) -> Samples:
        return cv2.convertScaleAbs(samples, alpha=255 / (2**self.bits - 1))
