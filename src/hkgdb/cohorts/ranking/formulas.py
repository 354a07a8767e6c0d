"""What one term adds to a document's score, by Lucene 8's formulas.

``f`` is the term's count in the document and ``dl`` the document's length as Lucene stores it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

_EXACT_LENGTHS = 24
# One byte holds a length: exact up to 24, then 24 plus a number with four significant bits.
STORED_LENGTHS = np.array(
    [*range(_EXACT_LENGTHS + 8)]
    + [_EXACT_LENGTHS + (bits << shift) for shift in range(28) for bits in range(8, 16)]
)


class Statistics(NamedTuple):
    """Of the term: ``n`` documents and ``F`` occurrences. Of the index: ``N`` and ``T`` tokens."""

    n: Numbers
    F: Numbers
    N: int
    T: int

    @property
    def avgdl(self) -> float:
        return self.T / self.N


def length_codes(lengths: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Where each length, rounded down, is in ``STORED_LENGTHS``."""
    every = np.arange(lengths.max(initial=0) + 1)
    return (np.searchsorted(STORED_LENGTHS, every, "right") - 1).astype(np.uint8)[lengths]


def bm25(f: Numbers, dl: Numbers, s: Statistics) -> Numbers:
    """k1 = 1.2, b = 0.75."""
    idf = np.log1p((s.N - s.n + 0.5) / (s.n + 0.5))
    return idf * f / (f + 1.2 * (0.25 + 0.75 * dl / s.avgdl))


def lm_dirichlet(f: Numbers, dl: Numbers, s: Statistics) -> Numbers:
    """A language model with Dirichlet smoothing, mu = 2000."""
    p = (s.F + 1) / (s.T + 1)
    return np.maximum(0, np.log1p(f / (2000 * p)) + np.log(2000 / (dl + 2000)))


def tfidf(f: Numbers, dl: Numbers, s: Statistics) -> Numbers:
    """Lucene's classic similarity."""
    return np.sqrt(f) * (1 + np.log((s.N + 1) / (s.n + 1))) / np.sqrt(dl)


def h2(f: Numbers, dl: Numbers, avgdl: float) -> Numbers:
    """A count as it would be in a document of average length."""
    return f * np.log2(1 + avgdl / dl)


def informativeness(s: Statistics) -> Numbers:
    """High for a term that is rare, and that documents repeat once they have it."""
    ne = s.N * (1 - ((s.N - 1) / s.N) ** s.F)
    return np.log2((s.N + 1) / (ne + 0.5)) * (s.F + 2) / (s.n + 1)


def dfr(f: Numbers, dl: Numbers, s: Statistics) -> Numbers:
    """Divergence from randomness: basic model I(ne), after-effect B, normalisation H2, c = 1."""
    t = h2(f, dl, s.avgdl)
    return informativeness(s) * t / (t + 1)


def dfr_g_l_h2(f: Numbers, dl: Numbers, s: Statistics) -> Numbers:
    """Divergence from randomness: basic model G, after-effect L, normalisation H2, c = 3."""
    t = h2(f, dl, 3 * s.avgdl)
    rate = (s.F + 1) / (s.N + s.F + 1)
    return (np.log2(1 + rate) + t * np.log2((1 + rate) / rate)) / (t + 1)


FORMULAS: dict[str, Callable[[Numbers, Numbers, Statistics], Numbers]] = {
    formula.__name__: formula for formula in (bm25, dfr, lm_dirichlet, tfidf, dfr_g_l_h2)
}
