from types import SimpleNamespace

import numpy as np
import pytest

from uw_enhance_ros import EnhanceError
from uw_enhance_ros.bench import timing
from uw_enhance_ros.evaluation.methods import Method


def test_methods_are_timed_in_turn_on_moving_frames(monkeypatch):
    clock, calls = SimpleNamespace(now=0.0), []

    def costing(name, seconds):
        def stream(rgb, stamp):
            calls.append((name, round(stamp * 30), rgb.shape, rgb[0, 0, 0]))
            clock.now += seconds if stamp else 100  # a first frame is slow
            return rgb

        return Method(name, None, lambda: stream)

    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: clock.now, sleep=lambda _: None))
    monkeypatch.setattr(timing, "CLAHE", costing("CLAHE", 0.01))
    footage = [np.full((4, 4, 3), level, np.uint8) for level in range(3)]

    rows = timing.time_streams(
        [costing("fast", 0.005), costing("slow", 2)], footage, (8, 6), frames=5, seconds=1
    )

    assert [(row.method, row.frames) for row in rows] == [("CLAHE", 5), ("fast", 5), ("slow", 3)]
    assert [row.ratio_to_clahe for row in rows] == pytest.approx([1, 0.5, 200])
    assert (rows[1].size, rows[1].median_ms, rows[1].p99_ms) == ("8x6", pytest.approx(5), pytest.approx(5))
    _, indices, shapes, _ = zip(*calls, strict=True)
    assert list(indices) == sorted(indices)
    assert set(shapes) == {(6, 8, 3)}
    assert [level for name, *_, level in calls if name == "fast"] == [0, 1, 2, 1, 0, 1, 2]


def test_the_busy_core_is_freed_even_after_an_error():
    with pytest.raises(KeyError), timing.busy_core() as spinner:
        assert spinner.poll() is None
        raise KeyError
    assert spinner.poll() is not None


def test_sizes_are_read_as_people_type_them():
    assert timing.parse_size("1280x720") == timing.parse_size(" 1280 X 720") == (1280, 720)


@pytest.mark.parametrize("text", ["", "720p", "1x2x3", "0x10", "-4x4", "100000x100000"])
def test_a_bad_size_is_refused(text):
    with pytest.raises(EnhanceError):
        timing.parse_size(text)
