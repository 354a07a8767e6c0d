"""One search: the best patients, and the passages that speak for them."""

from collections import defaultdict
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.tokens import terms_of
from hkgdb.cohorts.ranking.order import best_patients, reported
from hkgdb.cohorts.ranking.passages import Passage, Words, best_passages
from hkgdb.cohorts.ranking.plain import scorer_of, shared_totals
from hkgdb.core.arrow import as_arrow

Mask = NDArray[np.bool_] | None


class Hits(NamedTuple):
    """Columns with a row per patient, the best first. ``passages`` are there if asked for."""

    patient_ids: pa.Array
    scores: NDArray[np.float64]
    passages: list[list[Passage]] | None


class Query(Protocol):
    """A request as one model reads it."""

    def patient_scores(self, subset: str, aggregate: str, allowed: Mask) -> NDArray[np.float64]:
        """0 for a patient without a match."""

    def document_scores(self, documents: NDArray[np.int64]) -> NDArray[np.float64]: ...

    def mark(self, words: Words) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        """A label for each token, and each label's worth: 0 for tokens that did not match."""


class PlainQuery:
    def __init__(self, index: Index, text: str, model: str) -> None:
        self._index, self._scorer, self._terms = index, scorer_of(index), terms_of(text)
        self._request = self._scorer.request(self._terms, [model])

    def patient_scores(self, subset: str, aggregate: str, allowed: Mask) -> NDArray[np.float64]:
        return shared_totals(self._index, self._request, allowed).scores(subset, aggregate)[0]

    def document_scores(self, documents: NDArray[np.int64]) -> NDArray[np.float64]:
        return self._scorer.document_scores(self._request, documents)

    def mark(self, words: Words) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        holders = np.diff(self._request.spans).sum(axis=(0, 2))
        rarity = np.log((self._scorer.size[0] + 1) / (holders + 0.5))
        worth = dict(zip(dict.fromkeys(self._terms), rarity, strict=True))
        return words.numbers, np.array([worth.get(term, 0.0) for term in words.terms])


def counted_documents(index: Index, subset: str, allowed: Mask) -> NDArray[np.bool_]:
    counted = np.ones(len(index), bool) if allowed is None else allowed.copy()
    return counted & index.is_note if subset == "notes" else counted


def search_patients(
    index: Index,
    query: Query,
    *,
    subset: str,
    aggregate: str,
    allowed: Mask,
    top: int,
    passages: int,
) -> Hits:
    patients, scores = best_patients(query.patient_scores(subset, aggregate, allowed), top)
    shown = None
    if passages:
        candidates = index.documents_of(patients, counted_documents(index, subset, allowed))
        found = _passages(index, query, candidates, passages)
        shown = [found[patient] for patient in patients.tolist()]
    return Hits(index.patient_ids.take(as_arrow(patients)), scores.astype(float), shown)


def _passages(
    index: Index, query: Query, candidates: NDArray[np.int64], most: int
) -> dict[int, list[Passage]]:
    """Passages of each patient's best documents, the best first."""
    scores, patients = query.document_scores(candidates), index.patients[candidates]
    order = np.lexsort((-scores, patients))
    ranks = np.arange(len(order)) - np.searchsorted(patients[order], patients[order])
    best = order[(ranks < most) & (scores[order] > 0)]
    chosen = dict(zip(candidates[best].tolist(), reported(scores[best]).tolist(), strict=True))
    passages, found = best_passages(index, chosen, query.mark), defaultdict(list)
    for document, patient in zip(chosen, patients[best].tolist(), strict=True):
        found[patient].append(passages[document])
    return found
