"""Shares a full-size pass between threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from uw_enhance_ros.frames import Pixels

#: Pixels in one share of a pass: small enough that a busy core holds up little.
BAND_PIXELS = 130_000


class Bands:
    def __init__(self, threads: int) -> None:
        self._helpers = threads - 1
        self._pool = ThreadPoolExecutor(max(self._helpers, 1), thread_name_prefix="uw_enhance")

    def run(self, kernel: Callable[..., None], source: Pixels, *arguments: object) -> None:
        """Run a kernel over a frame. Threads take bands as they come free, so a slow one just does less."""
        height, count = len(source), max(round(source.size / 3 / BAND_PIXELS), 1)
        step = -(-height // count)
        starts = iter(range(0, height, step))

        def work() -> None:
            for start in starts:
                kernel(source, *arguments, start, min(start + step, height))

        helpers = [self._pool.submit(work) for _ in range(min(self._helpers, count - 1))]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def as_rows(rgb: Pixels) -> Pixels:
    """H x 3W values. Always read-only, so that Numba compiles one version of each kernel."""
    rows = rgb.reshape(len(rgb), -1).view()
    rows.flags.writeable = False
    return rows
