"""Taking a few frames from across a long recording."""

from itertools import count

import numpy as np

from uw_enhance_ros.media.camera import Camera


def spread(total: int, most: int) -> list[int]:
    """At most `most` distinct places, evenly from 0 to `total` - 1."""
    return np.linspace(0, total - 1, min(most, total)).astype(int).tolist()


def count_frames(camera: Camera) -> int:
    """The stated number of frames. Without one, the recording is read through and no frame is converted."""
    if camera.count is not None:
        return camera.count
    offers = count()

    def tally_and_decline(index: int) -> bool:
        next(offers)
        return False

    list(camera.frames(tally_and_decline))
    return next(offers)
