"""Arrays made from memory that earlier ones have left, because fresh pages are slow to fill."""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

SPARE_ARRAYS = 3
#: Larger arrays, in bytes, go back to the system.
LARGEST = 2**25


class Recycler:
    """Memory is used again only once its array, and every view of it, is gone. Safe from any thread."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = np.dtype(dtype)
        self._spare: deque[NDArray[Any]] = deque(maxlen=SPARE_ARRAYS)

    def empty(self, *shape: int) -> NDArray[Any]:
        size = math.prod(shape)
        if size * self._dtype.itemsize > LARGEST:
            return np.empty(shape, self._dtype)
        try:
            memory = self._spare.pop()
        except IndexError:
            memory = None
        if memory is None or memory.size != size:
            memory = np.empty(size, self._dtype)
        # Through a memoryview, so that NumPy makes `owner` the base of all views, and not `memory`.
        owner = np.frombuffer(memory.data, self._dtype)
        weakref.finalize(owner, self._spare.append, memory).atexit = False
        return owner.reshape(shape)
