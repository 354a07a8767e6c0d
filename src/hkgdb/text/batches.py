"""Texts as one run of UTF-8 bytes, which is how Arrow holds them and how the kernels read them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.core.errors import InputError

Texts: TypeAlias = Any  # An Arrow string array, chunked or not, a pandas Series or a list.
Positions: TypeAlias = NDArray[np.int64]

BATCH_BYTES = 1 << 18  # The tokens of this much text stay in the processor's cache.
MAX_TEXT_BYTES = 100_000_000


@dataclass(frozen=True)
class Batch:
    """Consecutive texts from number ``first`` on. Text i is ``data[bounds[i]:bounds[i + 1]]``."""

    data: NDArray[np.uint8]
    bounds: Positions
    first: int

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def locate(self, starts: Positions, ends: Positions) -> tuple[Positions, Positions, Positions]:
        """Spans of bytes as the number of their text, and their characters within it."""
        text = np.searchsorted(self.bounds, starts, side="right") - 1
        origin = self.characters(self.bounds)[text]
        return self.first + text, self.characters(starts) - origin, self.characters(ends) - origin

    def characters(self, places: Positions) -> Positions:
        """How many characters come before each byte."""
        return places - np.searchsorted(self._continuations, places)

    @cached_property
    def _continuations(self) -> Positions:
        return np.flatnonzero(self.data.view(np.int8) < -64)  # The bytes 10xxxxxx.


def string_array(texts: Texts) -> pa.LargeStringArray:
    """Texts in one Arrow array. A missing text is empty."""
    if isinstance(texts, str):
        raise InputError("Give a list of texts, not one text.")
    array = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts)
    if array.type != pa.large_string():
        array = array.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array.fill_null("") if array.null_count else array


def whole_batch(texts: Texts) -> Batch:
    """All the texts as one batch, without a copy where Arrow already holds them."""
    array = string_array(texts)
    _, offsets, values = array.buffers()
    bounds = np.frombuffer(offsets, np.int64)[array.offset : array.offset + len(array) + 1]
    if np.diff(bounds).max(initial=0) > MAX_TEXT_BYTES:
        raise InputError(f"A text is over {MAX_TEXT_BYTES // 10**6} MB. Split it into notes.")
    data = np.frombuffer(values or b"", np.uint8)[bounds[0] : bounds[-1]]
    data.flags.writeable = False  # One array type, so that Numba compiles once.
    return Batch(data, bounds - bounds[0], 0)


def batches(texts: Texts) -> Iterator[Batch]:
    """The texts in at least one batch, each of about ``BATCH_BYTES``."""
    whole = whole_batch(texts)
    cuts = np.flatnonzero(np.diff(whole.bounds[:-1] // BATCH_BYTES)) + 1
    for first, stop in pairwise([0, *cuts.tolist(), len(whole)]):
        bounds = whole.bounds[first : stop + 1]
        yield Batch(whole.data[bounds[0] : bounds[-1]], bounds - bounds[0], first)
