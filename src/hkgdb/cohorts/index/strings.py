"""Arrow text as the plain arrays that kernels read."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.core.kernels import kernel


class Strings(NamedTuple):
    """String ``i`` is the UTF-8 bytes ``data[offsets[i]:offsets[i + 1]]``. Both are read-only."""

    data: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Strings":
        encoded = [text.encode(errors="replace") for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls._from_buffers(b"".join(encoded), offsets.data)

    @classmethod
    def from_arrow(cls, texts: pa.LargeStringArray) -> "Strings":
        _, offsets, data = texts.buffers()
        return cls._from_buffers(data or b"", offsets.slice(8 * texts.offset, 8 * len(texts) + 8))

    @classmethod
    def _from_buffers(cls, data: pa.Buffer, offsets: pa.Buffer) -> "Strings":
        return cls(
            np.frombuffer(memoryview(data).toreadonly(), np.uint8),
            np.frombuffer(memoryview(offsets).toreadonly(), np.int64),
        )

    def to_arrow(self) -> pa.LargeStringArray:
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        return pa.LargeStringArray.from_buffers(len(self.offsets) - 1, *buffers)

    def locate(self, wanted: "Strings") -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Where each wanted string belongs among these sorted ones, and whether it is there."""
        return _bisect(*self, *wanted)


def sorted_distinct(texts: pa.Array) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct texts in the order of their bytes, and each text's place among them."""
    encoded = texts.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary)
    places = np.empty(len(order), np.int32)
    places[order.to_numpy()] = np.arange(len(order))
    return encoded.dictionary.take(order), places[encoded.indices.to_numpy()]


@kernel
def _bisect(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    wanted: NDArray[np.uint8],
    bounds: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    places = np.zeros(len(bounds) - 1, np.int64)
    found = np.zeros(len(bounds) - 1, np.bool_)
    for word in range(len(places)):
        size = bounds[word + 1] - bounds[word]
        low, high = 0, len(offsets) - 1
        while low < high:
            middle = (low + high) // 2
            order = offsets[middle + 1] - offsets[middle] - size
            for at in range(min(size, size + order)):
                if data[offsets[middle] + at] != wanted[bounds[word] + at]:
                    order = -1 if data[offsets[middle] + at] < wanted[bounds[word] + at] else 1
                    break
            found[word] |= order == 0
            low, high = (middle + 1, high) if order < 0 else (low, middle)
        places[word] = low
    return places, found
