"""Exact scores by the plain models: every posting of every term of the request counts.

A term's score depends only on its count and the document's one-byte length, so a small table per
term replaces the arithmetic. One pass over the postings serves every model, subset and aggregate.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.frequencies import look_up
from hkgdb.cohorts.index.reader import Index, per_index
from hkgdb.cohorts.ranking.formulas import FORMULAS, STORED_LENGTHS, Statistics, length_codes
from hkgdb.cohorts.ranking.order import TRACE
from hkgdb.compute.cluster import current_scheduler
from hkgdb.compute.kernels import kernel
from hkgdb.compute.parallel import slots as task_slots
from hkgdb.compute.parallel import spread_tasks
from hkgdb.compute.vectors import larger, load, plus, store, zeros
from hkgdb.text.strings import Strings

_SCORES_PER_BLOCK = 4096  # 32 kB, which stays in the processor's first cache.
_POSTINGS_PER_THREAD = 400_000  # Fewer are scored before another thread has woken.
_ODD_STRIDE = 129
_NO_SLOT = np.int32(-1)
_BURST, _ONE = np.uint64(8), np.uint64(1)  # Unsigned, so that no index is checked for a sign.


class Totals(NamedTuple):
    """Per patient: other documents then notes; their sum then their maximum; a value per model."""

    values: NDArray[np.float64]

    def scores(self, subset: str, aggregate: str) -> NDArray[np.float64]:
        """Models by patients. A patient without a matching document has 0."""
        others, notes = self.values[:, :, int(aggregate == "max")].transpose(1, 2, 0)
        if subset == "notes":
            return notes
        return np.maximum(others, notes) if aggregate == "max" else others + notes


class Request(NamedTuple):
    """``spans`` is each term's first and last posting in each segment; ``bases`` its first cell."""

    spans: NDArray[np.int64]
    bases: NDArray[np.int64]
    table: NDArray[np.float64]
    models: int


class Scorer:
    """What scoring needs of an index, worked out once."""

    def __init__(self, index: Index) -> None:
        self.segments, self.postings = index.segments, index.postings
        self.starts = index.starts
        self.patients = len(index.patient_ids)
        self.slots = 2 * index.patients + index.is_note
        self.strides = [_stride(self.slots[start:end]) for start, end in pairwise(self.starts)]
        self.size = index.searchable, index.tokens
        self.length_codes = length_codes(index.lengths)
        self.lengths = STORED_LENGTHS[: self.length_codes.max(initial=0) + 1].clip(1).astype(float)
        self.counts = np.unique(np.concatenate([[1], *(p.distinct_counts for p in self.postings)]))
        self.cells = np.zeros(self.counts[-1] + 1, np.int64)
        self.cells[self.counts] = np.arange(len(self.counts)) * len(self.lengths)

    def request(self, terms: Sequence[str], models: Sequence[str]) -> Request:
        """Look up the terms and tabulate their scores, for 1, 2 or 4 models."""
        repeats = Counter(terms)
        found = look_up(self.postings, Strings.of(repeats))
        rows = np.searchsorted(self.counts, found.peaks, "right")
        firsts = np.cumsum(rows) - rows
        term = np.repeat(np.arange(len(rows)), rows)[:, None]
        f = self.counts[np.arange(len(term))[:, None] - firsts[term]].astype(float)
        statistics = Statistics(found.documents[term], found.occurrences[term], *self.size)
        weights = np.array(list(repeats.values()))[term]
        # Summed in double precision, single-precision numbers leave 29 bits to spare. So the order
        # of the sums, which depends on who scores which segment, does not show in a score.
        table = np.empty((len(term), len(self.lengths), len(models)), np.float32)
        for column, model in enumerate(models if len(term) else ()):
            table[:, :, column] = weights * FORMULAS[model](f, self.lengths, statistics)
        cells = np.maximum(table, TRACE).astype(float).ravel()
        return Request(found.spans, firsts * len(self.lengths), cells, len(models))

    def totals(
        self, request: Request, allowed: NDArray[np.bool_] | None, segments: Iterable[int]
    ) -> Totals:
        """Count the ``allowed`` documents, or all, of these segments."""
        values = self._accumulate(request, self.slots, allowed, segments, 2 * self.patients)
        return Totals(values.reshape(self.patients, 2, 2, request.models))

    def document_scores(
        self, request: Request, documents: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """The first model's score of each of these documents."""
        slots = np.full(len(self.slots), _NO_SLOT)
        slots[documents] = np.arange(len(documents))
        segments = np.unique(np.searchsorted(self.starts, documents, "right") - 1)
        return self._accumulate(request, slots, None, segments.tolist(), len(documents))[:, 0, 0]

    def _accumulate(
        self,
        request: Request,
        slots: NDArray[np.int32],
        allowed: NDArray[np.bool_] | None,
        segments: Iterable[int],
        size: int,
    ) -> NDArray[np.float64]:
        values = np.zeros((size, 2, request.models))
        for number in segments:
            postings, rows = self.postings[number], slice(*self.starts[number : number + 2])
            self.segments[number].check_postings(request.spans[number])
            _score_segment(
                (0,) * request.models,
                (postings.documents, postings.counts, self.length_codes[rows]),
                (request.spans[number], request.bases, self.cells, request.table),
                slots[rows] if allowed is None else np.where(allowed[rows], slots[rows], _NO_SLOT),
                self.strides[number],
                values.ravel(),
            )
        return values


scorer_of = per_index(Scorer)


def shared_totals(index: Index, request: Request, allowed: NDArray[np.bool_] | None) -> Totals:
    """The totals of all segments, which are shared out among the cores or a cluster's workers."""
    threads = (np.diff(request.spans).sum() + len(index)) // _POSTINGS_PER_THREAD
    segments = len(index.segments)
    most = segments if current_scheduler() else min(segments, threads)
    count = min(most, task_slots()) if most > 1 else 1
    shares = [range(first, segments, count) for first in range(count)]
    values, *others = spread_tasks(partial(_totals_in, index, request, allowed), shares)
    for other in others:
        values[:, :, 0] += other[:, :, 0]
        np.maximum(values[:, :, 1], other[:, :, 1], out=values[:, :, 1])
    return Totals(values)


def _totals_in(
    index: Index, request: Request, allowed: NDArray[np.bool_] | None, segments: Iterable[int]
) -> NDArray[np.float64]:
    return scorer_of(index).totals(request, allowed, segments).values


def _stride(slots: NDArray[np.int32]) -> int:
    """The step by which documents are folded into the totals.

    Where neighbours share a slot, each would wait for the last one's sum, so they skip about.
    Where few do, the totals of many patients are best fetched from memory in order.
    """
    return _ODD_STRIDE if 3 * np.count_nonzero(slots[1:] == slots[:-1]) > len(slots) else 1


@kernel
def _score_segment(
    per_model: tuple[int, ...],
    segment: tuple[NDArray[np.uint16], NDArray[np.uint32], NDArray[np.uint8]],
    request: tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]],
    slots: NDArray[np.int32],
    stride: int,
    totals: NDArray[np.float64],
) -> None:
    """Score documents a block at a time, and fold each that has a slot into ``totals``."""
    documents, counts, lengths = segment
    spans, bases, cells, table = request
    block, scores = _SCORES_PER_BLOCK // len(per_model), np.zeros(_SCORES_PER_BLOCK)
    zero = zeros(scores, per_model)  # A number for each model, so that four cost as much as one.
    cursors = spans[:, 0].copy()

    def count(posting: np.uint64, base: int, first: int) -> None:
        document = documents[posting]
        score = load(table, base + cells[counts[posting]] + lengths[document], zero)
        store(scores, document - first, plus(load(scores, document - first, zero), score))

    for first in range(0, len(slots), block):
        end = min(first + block, len(slots))
        for term in range(len(cursors)):
            at, last, base = np.uint64(cursors[term]), np.uint64(spans[term, 1]), bases[term]
            while at + _BURST <= last and documents[at + _BURST - _ONE] < end:
                for ahead in range(_BURST):
                    count(at + np.uint64(ahead), base, first)
                at += _BURST
            while at < last and documents[at] < end:
                count(at, base, first)
                at += _ONE
            cursors[term] = at
        for step in range(block):
            place = step * stride & block - 1
            slot = slots[np.uint64(first + place)] if first + place < end else -1
            score = load(scores, place, zero)
            store(scores, place, zero)
            if slot >= 0:
                store(totals, 2 * slot, plus(load(totals, 2 * slot, zero), score))
                store(totals, 2 * slot + 1, larger(load(totals, 2 * slot + 1, zero), score))
