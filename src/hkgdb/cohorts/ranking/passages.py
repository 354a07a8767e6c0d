"""The stretch of a document that best shows why it matched."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, POSITION_SHIFT
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.tokens import Tokens, character_spans, number_terms, tokenize
from hkgdb.text.strings import Strings

PASSAGE_TOKENS = 32
_LEAD_TOKENS = 6
_CLOSING_MARKS = re.compile(rb"[%+)\]]{0,4}")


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


class Words(NamedTuple):
    """Tokens of some documents: each one's number among ``terms``, and its place in the index.

    ``starts`` and ``ends`` are like places, with a character in place of a position and a state.
    """

    terms: list[str]
    numbers: NDArray[np.uint32]
    places: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


# Gives each token a label, and each label its worth: 0 for tokens that did not match.
Marker = Callable[[Words], tuple[NDArray[np.integer], NDArray[np.float64]]]


def words_in(documents: NDArray[np.int64], texts: Strings) -> tuple[Tokens, Words]:
    """The tokens of the texts of these documents, which ascend."""
    tokens = tokenize(texts)
    terms, numbers = number_terms(texts, tokens)
    firsts = np.cumsum(tokens.lengths) - tokens.lengths
    origins = (documents << DOCUMENT_SHIFT) - (firsts << POSITION_SHIFT)
    places = np.repeat(origins, tokens.lengths) + (np.arange(len(numbers)) << POSITION_SHIFT)
    spans = character_spans(texts, tokens) + (places >> DOCUMENT_SHIFT << DOCUMENT_SHIFT)
    return tokens, Words(terms.to_pylist(), numbers, places, *spans)


def best_passages(index: Index, scores: Mapping[int, float], mark: Marker) -> dict[int, Passage]:
    """A passage of each document that has a score."""
    documents = np.array(sorted(scores), np.int64)
    rows = index.table(documents, ("note_id", "type", "date", "codes", "text")).to_pylist()
    texts = Strings.of(row["text"] for row in rows)
    tokens, words = words_in(documents, texts)
    (labels, worth), ends, passages = mark(words), np.cumsum(tokens.lengths), {}
    for number, (document, row) in enumerate(zip(documents.tolist(), rows, strict=True)):
        own = slice(ends[number] - tokens.lengths[number], ends[number])
        window = _best_window(labels[own], worth)
        if len(spans := tokens.spans[own][window] - texts.offsets[number]):
            shown = _excerpt(row["text"].encode(), spans, worth[labels[own][window]] > 0)
        else:  # An entry that has only codes.
            shown = 0, " ".join((row["codes"] or "").split()), ()
        source = row["note_id"], row["type"], row["date"]
        passages[document] = Passage(*source, scores[document], *shown)
    return passages


def _best_window(terms: NDArray[np.integer], worth: NDArray[np.float64]) -> slice:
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
    marks = _CLOSING_MARKS.match(text, end)  # No part of a token, but "HER2+" is not "HER2".
    end = marks.end() if marks else end
    return len(text[:first].decode()), text[first:end].decode(), matches
