"""Memory for the kernels: arrays to work in, and tables that are read where they lie in a file."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from hkgdb.storage import home
from hkgdb.storage.cached import cached
from hkgdb.text.digest import rules_digest

Layout: TypeAlias = Mapping[str, DTypeLike]  # The name and type of each array, in their order.
Arrays: TypeAlias = dict[str, NDArray[Any]]

CACHE_LINE = 64  # Bytes.


def empty(length: int, dtype: DTypeLike) -> NDArray[Any]:
    """As in NumPy. But Arrow keeps freed memory for the next batch, and fresh pages are slow."""
    return np.frombuffer(pa.allocate_buffer(length * np.dtype(dtype).itemsize), dtype)


def zeros(length: int, dtype: DTypeLike) -> NDArray[Any]:
    array = empty(length, dtype)
    array.view(np.uint8).fill(0)
    return array


def packed(layout: Layout, arrays: Arrays) -> bytes:
    """The size of each array, and then the arrays. Each starts a cache line."""
    parts = [arrays[name].astype(dtype, copy=False).tobytes() for name, dtype in layout.items()]
    sizes = np.array([len(part) for part in parts], np.int64).tobytes()
    return b"".join(part + bytes(-len(part) % CACHE_LINE) for part in (sizes, *parts))


def unpacked(layout: Layout, data: bytes | memoryview) -> Arrays:
    """The arrays of ``packed``, without a copy. Raises ``ValueError`` if they are cut short."""
    sizes = np.frombuffer(data, np.int64, len(layout)).tolist()
    starts = list(accumulate(size + -size % CACHE_LINE for size in (8 * len(sizes), *sizes)))
    if starts.pop() != len(data):
        raise ValueError("The tables are damaged.")
    return {
        name: np.frombuffer(memoryview(data)[start : start + size], dtype)
        for (name, dtype), start, size in zip(layout.items(), starts, sizes, strict=True)
    }


def built_once(name: str, layout: Layout, build: Callable[[], Arrays]) -> Arrays:
    """Tables that follow from the rules alone. Later processes map them from the cache."""
    path = home.cache() / "text" / f"{name}-{rules_digest()}-{unicodedata.unidata_version}"
    return cached(path, lambda: packed(layout, build()), partial(unpacked, layout))
