"""The stretch of a document that best shows why it matched."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hkgdb.cohorts.index.strings import Strings
from hkgdb.cohorts.index.tokens import number_terms, tokenize

PASSAGE_TOKENS = 32
_LEAD_TOKENS = 6


@dataclass(frozen=True)
class Passage:
    """``text`` starts at the document's character ``start``. ``matches`` are spans of ``text``."""

    note_id: str
    type: str
    date: datetime | None
    score: float
    start: int
    text: str
    matches: tuple[tuple[int, int], ...]


def best_passages(
    documents: pd.DataFrame, searched: Strings, weights: Mapping[str, float]
) -> list[Passage]:
    """A passage of each document, which has a ``score``.

    ``searched`` holds the texts as the search saw them, and ``weights`` the terms that it sought.
    """
    tokens = tokenize(searched)
    terms, numbers = number_terms(searched, tokens)
    worth = np.array([weights.get(term, 0.0) for term in terms.to_pylist()])
    ends = np.cumsum(tokens.lengths)
    passages = []
    for number, row in enumerate(documents.itertuples()):
        own = slice(ends[number] - tokens.lengths[number], ends[number])
        window = _best_window(numbers[own], worth)
        spans = tokens.spans[own][window] - searched.offsets[number]
        start, text, matches = _excerpt(row.text.encode(), spans, worth[numbers[own][window]] > 0)
        date = None if pd.isna(row.date) else row.date.to_pydatetime()
        passages.append(Passage(row.note_id, row.type, date, row.score, start, text, matches))
    return passages


def _best_window(terms: NDArray[np.uint32], worth: NDArray[np.float64]) -> slice:
    """The tokens that hold the most worth, each term counted once."""
    if len(terms) <= PASSAGE_TOKENS:
        return slice(None)
    hits = np.flatnonzero(worth[terms])
    gains = np.zeros(len(hits))
    for term in np.unique(terms[hits]):
        places = hits[terms[hits] == term]
        reach = np.searchsorted(places, hits + PASSAGE_TOKENS - _LEAD_TOKENS)
        gains += worth[term] * (reach > np.searchsorted(places, hits))
    first = hits[gains.argmax()] - _LEAD_TOKENS if len(hits) else 0
    first = min(max(first, 0), len(terms) - PASSAGE_TOKENS)
    return slice(first, first + PASSAGE_TOKENS)


def _excerpt(
    text: bytes, spans: NDArray[np.int64], matched: NDArray[np.bool_]
) -> tuple[int, str, tuple[tuple[int, int], ...]]:
    """From spans in bytes to a start, a text and matches in characters."""
    first, end = spans[0, 0], spans[-1, 1]
    matches = tuple(
        (len(text[first:start].decode()), len(text[first:stop].decode()))
        for start, stop in spans[matched]
    )
    return len(text[:first].decode()), text[first:end].decode(), matches
