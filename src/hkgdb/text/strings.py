"""Arrow text as the plain arrays that kernels read."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.compute.kernels import kernel
from hkgdb.core.arrow import as_numpy

Bytes: TypeAlias = NDArray[np.uint8]


class Strings(NamedTuple):
    """String ``i`` is the UTF-8 bytes ``data[offsets[i]:offsets[i + 1]]``. Both are read-only."""

    data: Bytes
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

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def part(self, first: int, end: int) -> "Strings":
        """Some of the strings, with no bytes but their own."""
        offsets = self.offsets[first : end + 1]
        return self._from_buffers(self.data[offsets[0] : offsets[-1]], offsets - offsets[0])

    def to_arrow(self) -> pa.LargeStringArray:
        buffers = pa.py_buffer(self.offsets), pa.py_buffer(self.data)
        return pa.LargeStringArray.from_buffers(self.size, *buffers)

    def encoded(self, first: int, end: int) -> list[bytes]:
        """A few of the strings, for which Arrow would take longer."""
        bounds, data = self.offsets[first : end + 1].tolist(), self.data.data
        return [bytes(data[start:stop]) for start, stop in pairwise(bounds)]

    def locate(self, wanted: "Strings") -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Where each wanted string belongs among these sorted ones, and whether it is there."""
        return _bisect(*self, *wanted)


def sorted_distinct(texts: pa.Array) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct texts in the order of their bytes, and each text's place among them."""
    import pyarrow.compute as pc

    encoded = texts.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary)
    places = np.empty(len(order), np.int32)
    places[as_numpy(order)] = np.arange(len(order))
    return encoded.dictionary.take(order), places[as_numpy(encoded.indices)]


@kernel
def _bisect(
    data: Bytes,
    offsets: NDArray[np.int64],
    wanted: Bytes,
    bounds: NDArray[np.int64],
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """All searches halve their range in step, so that their waits for memory overlap."""
    count = len(bounds) - 1
    lows, highs = np.zeros(count, np.int64), np.full(count, len(offsets) - 1)
    found, leads = np.zeros(count, np.bool_), np.zeros(count, np.int64)
    for _ in range(int(np.log2(len(offsets))) + 1):
        for word in range(count):
            start = offsets[(lows[word] + highs[word]) // 2]
            leads[word] = data[start] if start < len(data) else 0
        for word in range(count):
            if lows[word] < highs[word]:
                middle, size = (lows[word] + highs[word]) // 2, bounds[word + 1] - bounds[word]
                order = offsets[middle + 1] - offsets[middle] - size
                for at in range(min(size, size + order)):
                    byte = np.int64(data[offsets[middle] + at]) if at else leads[word]
                    if byte != wanted[bounds[word] + at]:
                        order = byte - wanted[bounds[word] + at]
                        break
                found[word] |= order == 0
                lows[word] = middle + 1 if order < 0 else lows[word]
                highs[word] = highs[word] if order < 0 else middle
    return lows, found
