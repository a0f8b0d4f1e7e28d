"""How the package compiles its loops. Import Numba only from here.

This is the one place that leans on Numba's internals. test/test_jit.py fails if they change.
"""

import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    loaded = sys.modules.pop(module, None)
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
        if loaded:
            sys.modules[module] = loaded


# Numba uses any coverage that it finds, and fails to import beside the old one that Ubuntu's colcon brings.
with _hidden("coverage"):
    import numba
    from numba.core.caching import FunctionCache, IndexDataCacheFile


class _CheckedFiles(IndexDataCacheFile):
    """One checksummed file for each compiled version of a function.

    Numba's own files have no checksum, so it runs machine code that a power cut has damaged. It also writes
    its index before the code, which on a full disk leaves the index pointing at an earlier release's.
    """

    def load(self, key: tuple[object, ...]) -> object:
        with suppress(OSError, zlib.error):
            origin, code = pickle.loads(zlib.decompress(self._path(key).read_bytes()))
            if origin == self._origin(key):
                return pickle.loads(code)
        return None

    def save(self, key: tuple[object, ...], data: object) -> None:
        with self._open_for_write(str(self._path(key))) as file:
            file.write(zlib.compress(pickle.dumps((self._origin(key), self._dump(data))), level=1))

    def _origin(self, key: tuple[object, ...]) -> str:
        return repr((self._version, self._source_stamp, key))

    def _path(self, key: tuple[object, ...]) -> Path:
        """Named without the source's hash, so that a new release replaces the file."""
        signature, processor, _ = key
        digest = zlib.crc32(repr((signature, processor)).encode())
        return Path(self._index_path).with_suffix(f".{digest:08x}.nbz")


class _OptionalCache(FunctionCache):
    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # A full disk.
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compiled at its first call, and cached on disk if possible. It runs without the interpreter lock."""
    compiled = numba.njit(function, nogil=True, fastmath=True, error_model="numpy")
    with suppress(RuntimeError):  # A read-only install, run by a user with no home, as in many containers.
        compiled._cache = _OptionalCache(function)  # type: ignore[attr-defined]
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it."""
    return cast(Function, numba.njit(function, inline="always"))
