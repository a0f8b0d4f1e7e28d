"""Running the stages of a conversion at the same time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import islice
from typing import TypeVar

Read = TypeVar("Read")
Done = TypeVar("Done")

DEPTH = 3  # items that a stage may be ahead of the next, which bounds the memory


def _ahead(items: Iterable[Read]) -> Generator[Read, None, None]:
    """The same items and errors, produced in a thread of their own."""
    source = iter(items)
    worker = ThreadPoolExecutor(1)
    try:
        due = deque(worker.submit(lambda: list(islice(source, 1))) for _ in range(DEPTH))
        while item := due.popleft().result():
            due.append(worker.submit(lambda: list(islice(source, 1))))
            yield from item
    finally:
        worker.shutdown(cancel_futures=True)
        if isinstance(source, Generator):
            source.close()


@contextmanager
def overlapped(items: Iterable[Read], work: Callable[[Read], Done]) -> Iterator[Iterator[Done]]:
    """`map(work, items)` with reading in one thread and the work in another. Both end with the block."""
    with closing(_ahead(items)) as read, closing(_ahead(map(work, read))) as done:
        yield done
