"""A thread with room for one waiting job."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Job = TypeVar("Job")


class NewestWins(Generic[Job]):
    """Does jobs one at a time. A job that has not started is replaced by a newer one, so none grows old."""

    def __init__(self, name: str, work: Callable[[Job], None], failed: Callable[[Exception], None]) -> None:
        self._work, self._failed = work, failed
        self._waiting: Job | None = None
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def offer(self, job: Job) -> bool:
        """Never blocks. True if the job displaced another."""
        with self._changed:
            displaced, self._waiting = self._waiting, job
            self._changed.notify()
        return displaced is not None

    def close(self) -> None:
        """Finish the job in hand and drop the waiting one."""
        with self._changed:
            self._closed, self._waiting = True, None
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while (job := self._next()) is not None:
            try:
                self._work(job)
            except Exception as error:
                self._failed(error)

    def _next(self) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._waiting is not None)
            job, self._waiting = self._waiting, None
        return job
