import numpy as np
import pytest

from uw_enhance_ros.errors import EnhanceError
from uw_enhance_ros.metrics import effect


@pytest.mark.parametrize(("dtype", "level"), [(np.uint8, 1), (np.uint16, 257)])
def test_effect_is_the_mean_change_in_8_bit_levels(dtype, level):
    raw = np.full((4, 6, 3), 100 * level, dtype)
    enhanced = (np.full((4, 6, 3), (130, 100, 85)) * level).astype(dtype)
    assert effect(raw, enhanced) == pytest.approx(15)
    assert effect(raw, raw) == 0


def test_effect_refuses_frames_that_do_not_match():
    with pytest.raises(EnhanceError, match=r"\(4, 6, 3\).*\(4, 5, 3\)"):
        effect(np.zeros((4, 6, 3), np.uint8), np.zeros((4, 5, 3), np.uint8))
