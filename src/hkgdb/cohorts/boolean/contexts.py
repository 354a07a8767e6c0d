"""The text around places in the index, for what postings do not hold: doubt, and numbers."""

from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, POSITION_SHIFT, plain_assertions
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.tokens import tokenize
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.arrow import as_numpy
from hkgdb.core.mentions import Assertion
from hkgdb.core.ordered import spans_between
from hkgdb.text.strings import Strings

Result = TypeVar("Result")

_TOKENS_PER_BATCH = 1 << 20


class Contexts(NamedTuple):
    """For each place: its document, its row in ``texts``; its bytes there."""

    documents: NDArray[np.int64]
    texts: pa.LargeStringArray
    rows: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def asserted_as(self, *choices: Collection[Assertion]) -> list[NDArray[np.bool_]]:
        """For each choice, the phrases that have one of its assertions at both ends.

        In "influenza vaccine" the influenza is hypothetical, but the whole is not.
        """
        ends = plain_assertions(self.texts)[np.stack([self.starts, self.ends - 1])]
        return [np.logical_and(*np.isin(ends, list(choice))) for choice in choices]

    def holds(self, pattern: str) -> NDArray[np.bool_]:
        """The phrases within which the pattern matches."""
        data, sizes = Strings.from_arrow(self.texts).data, self.ends - self.starts
        phrases = Strings(data[spans_between(self.starts, self.ends)], np.append(0, sizes.cumsum()))
        return matches(phrases.to_arrow(), pattern)

    def before(self, width: int) -> pa.Array:
        return self._windows(self.starts - width, width)

    def after(self, width: int) -> pa.Array:
        return self._windows(self.ends, width)

    def _windows(self, starts: NDArray[np.int64], width: int) -> pa.Array:
        """Binary strings of one width, with zeros beyond the ends of the document."""
        data, offsets = Strings.from_arrow(self.texts)
        windows = sliding_window_view(np.pad(data, width), width)[starts + width]
        columns = np.arange(width)
        windows[columns < (offsets[self.rows] - starts)[:, None]] = 0
        windows[columns >= (offsets[self.rows + 1] - starts)[:, None]] = 0
        fixed = pa.Array.from_buffers(pa.binary(width), len(starts), [None, pa.py_buffer(windows)])
        return fixed.cast(pa.large_binary())


def matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return as_numpy(pc.match_substring_regex(texts, pattern), False)


def map_contexts(
    function: Callable[[Contexts], Result], index: Index, places: NDArray[np.int64], length: int = 1
) -> list[Result]:
    """``function`` of batches of the ascending ``places``, where phrases of ``length`` start."""
    documents = places >> DOCUMENT_SHIFT
    tokens = np.cumsum(index.lengths[documents] * (np.diff(documents, prepend=-1) > 0))
    segments = np.searchsorted(index.starts, documents, "right")
    cuts = np.flatnonzero(np.diff(segments) | np.diff(tokens // _TOKENS_PER_BATCH).astype(int)) + 1
    batches = np.split(places, cuts) if len(places) else []
    return list(spread_tasks(lambda batch: function(_contexts(index, batch, length)), batches))


def _contexts(index: Index, places: NDArray[np.int64], length: int) -> Contexts:
    documents = places >> DOCUMENT_SHIFT
    distinct, rows = np.unique(documents, return_inverse=True)
    number = int(np.searchsorted(index.starts, distinct[0], "right")) - 1
    segment, own = index.segments[number], distinct - index.starts[number]
    texts = segment.texts(own).combine_chunks()
    tokens = tokenize(Strings.from_arrow(texts))
    positions = (places - (documents << DOCUMENT_SHIFT)) >> POSITION_SHIFT
    first = (np.cumsum(tokens.lengths) - tokens.lengths)[rows] + positions
    starts, ends = tokens.spans[first, 0], tokens.spans[first + length - 1, 1]
    return Contexts(documents, texts, rows, starts.astype(np.int64), ends.astype(np.int64))
