"""Where the index has the parts of a request: concepts by its mentions, words by its postings."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.annotated import AnnotatedIndex
from hkgdb.cohorts.index.matching import Matcher, Phrase
from hkgdb.cohorts.index.postings import (
    AFFIRMED,
    DOCUMENT_SHIFT,
    FAMILY,
    NEGATED,
    POSITION_SHIFT,
    STATE,
)
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.ranking.enhanced.request import Part
from hkgdb.compute.parallel import slots, spread_tasks
from hkgdb.core.mentions import Assertion, Mentions, no_mentions
from hkgdb.core.ordered import distinct, runs

_ASSERTIONS = {
    AFFIRMED: (Assertion.PRESENT, Assertion.HISTORICAL, Assertion.POSSIBLE),
    NEGATED: (Assertion.NEGATED,),
    FAMILY: (Assertion.FAMILY,),
}
_COUNTS = {state: np.isin(list(Assertion), counted) for state, counted in _ASSERTIONS.items()}
_NOWHERE = np.empty(0, np.int64)


class Evidence(NamedTuple):
    """The documents that have a part, in order, and how often each has it; and where."""

    documents: NDArray[np.int64]
    counts: NDArray[np.int32]
    phrases: list[Phrase]
    mentions: Mentions


def find_evidence(
    index: Index, annotated: AnnotatedIndex, parts: Sequence[Part], *, places: bool
) -> list[Evidence]:
    """Of each part. Every core or worker reads its share of the segments for all the words.

    A document has a part as often as it has its words or its concepts, whichever is more.
    """
    segments = len(index.segments)
    count = min(segments, slots()) if segments > 1 else 1
    ranges = [range(segments * n // count, segments * (n + 1) // count) for n in range(count)]
    shares = list(spread_tasks(partial(_words_in, index, parts, places), ranges))
    # Each part's pieces are let go as they are joined, so that nothing large is held twice.
    worded = [_joined([share.pop() for share in shares]) for _ in parts][::-1]
    return [_with_concepts(annotated, *pair) for pair in zip(parts, worded, strict=True)]


def _joined(pieces: list[Evidence]) -> Evidence:
    if len(pieces) == 1:
        return pieces[0]
    documents, counts, phrases, (none, *_) = zip(*pieces, strict=True)
    return Evidence(np.concatenate(documents), np.concatenate(counts), [*chain(*phrases)], none)


def _words_in(index: Index, parts: Sequence[Part], places: bool, segments: range) -> list[Evidence]:
    matcher, found = Matcher(index, segments), []
    for part in parts:
        own = _word_places(matcher, part) if part.words else _NOWHERE
        phrases = [Phrase(own, len(part.words))] if places and part.words else []
        found.append(Evidence(*runs(own >> DOCUMENT_SHIFT), phrases, no_mentions()))
    return found


def _word_places(matcher: Matcher, part: Part) -> NDArray[np.int64]:
    """Where a concept's whole name stands, the annotator has said whether it is meant."""
    places = matcher.inflected(part.words).places
    states = places & STATE
    places = places[states < NEGATED if part.state == AFFIRMED else states == part.state] & ~STATE
    if part.within:
        name, word = part.within
        named = (matcher.inflected(name).places & ~STATE) + (word << POSITION_SHIFT)
        places = np.setdiff1d(places, named, assume_unique=True)
    return places


def _with_concepts(annotated: AnnotatedIndex, part: Part, worded: Evidence) -> Evidence:
    if not part.concepts:
        return worded
    found = annotated.mentions_under(part.concepts)
    found = found.take(_COUNTS[part.state][found.assertion])
    places = distinct(found.entry << DOCUMENT_SHIFT | found.start + 1)
    documents, counts = runs(places >> DOCUMENT_SHIFT)
    if len(worded.documents):
        documents, counts = np.append(documents, worded.documents), np.append(counts, worded.counts)
        order = np.argsort(documents, kind="stable")
        documents, sizes = runs(documents[order])
        counts = np.maximum.reduceat(counts[order], sizes.cumsum() - sizes)
    return Evidence(documents, counts, worded.phrases, found)
