"""Where words and phrases occur, however they are spelt.

Ranking with the four plain models takes terms exactly as Lucene does. Here ``crohn`` also finds
``Crohn’s``, ``meniere`` finds ``Ménière``, and ``asthma`` finds ``PMH:asthma``.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.frequencies import look_up
from hkgdb.cohorts.index.postings import CAPITALS, DOCUMENT_SHIFT, NEGATED, POSITION_SHIFT, STATE
from hkgdb.cohorts.index.reader import Index, per_index
from hkgdb.cohorts.index.strings import Strings
from hkgdb.cohorts.index.tokens import terms_of

_AFTER_EVERY_CHARACTER = "\U0010ffff"
_GLUE = re.compile(r"(?<=[^\W\d]{2})[.:_]+(?=[^\W\d]{2})")


def plain_words(term: str) -> list[str]:
    """A term without accents or a possessive, and cut where a space was left out.

    >>> plain_words("pmh:ménière's")
    ['pmh', 'meniere']
    """
    if not term.isascii():
        term = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", term))
    return [plain for word in _GLUE.split(term) if (plain := word.removesuffix("'s"))]


def words_of(text: str) -> list[str]:
    return [word for term in terms_of(text) for word in plain_words(term)]


class Matcher:
    """Looks up words in one index, or in some of its segments."""

    def __init__(self, index: Index, segments: range | None = None) -> None:
        self.index = index
        self._segments = range(len(index.segments)) if segments is None else segments
        self._postings = [index.postings[number] for number in self._segments]
        self._irregular, self._irregular_words = _irregular_spellings(index)

    def spellings(self, word: str) -> set[str]:
        """The terms that stand for one of ``words_of`` a text."""
        return {word, *self._irregular.get(word, ())}

    def starting_with(self, prefix: str) -> set[str]:
        """The words of the index that start with ``prefix``."""
        limits = prefix, prefix + _AFTER_EVERY_CHARACTER
        bounds, terms = Strings.of(limits), set()
        for postings in self._postings:
            (first, end), _ = postings.terms.locate(bounds)
            terms.update(postings.terms.to_arrow()[first:end].to_pylist())
        first, end = (bisect_left(self._irregular_words, limit) for limit in limits)
        regular = {term for term in terms if plain_words(term) == [term]}
        return regular.union(self._irregular_words[first:end])

    def places(
        self, phrase: Sequence[Collection[str]], *, denied: bool = False, capitals: bool = False
    ) -> NDArray[np.int64]:
        """Where a term of each collection follows one of the collection before, in order.

        A place is an occurrence, as ``postings`` describes it, at the phrase's first term. A
        phrase is denied only if all its terms are, so "denies chest pain" can be looked for.
        ``capitals`` passes over affirmed terms that are not in capitals.
        """
        found = np.empty(0, np.int64)
        # The rarest term goes first, and the others are read only in its segments.
        sizes = [self._size(terms) for terms in phrase] if len(phrase) > 1 else [0] * len(phrase)
        segments: Iterable[int] = self._segments
        for step, number in enumerate(np.argsort(sizes, kind="stable")):
            places = self._occurrences(phrase[number], segments)
            places = places[places & STATE >= CAPITALS] if capitals else places
            places -= number << POSITION_SHIFT
            found = _in_both(found, places) if step else places
            segments = np.flatnonzero(
                np.diff(np.searchsorted(found, self.index.starts << DOCUMENT_SHIFT))
            )
        return found if denied else found[found & STATE < NEGATED]

    def _size(self, terms: Iterable[str]) -> int:
        return int(look_up(self._postings, Strings.of(terms)).occurrences.sum())

    def _occurrences(self, terms: Iterable[str], segments: Iterable[int]) -> NDArray[np.int64]:
        wanted, parts = Strings.of(terms), [np.empty(0, np.int64)]
        for number in segments:
            segment = self.index.segments[number]
            places, found = segment.postings.terms.locate(wanted)
            offset = self.index.starts[number] << DOCUMENT_SHIFT
            parts += [segment.occurrences(term) + offset for term in places[found].tolist()]
        return np.sort(np.concatenate(parts), kind="stable")


@per_index
def _irregular_spellings(index: Index) -> tuple[dict[str, set[str]], list[str]]:
    """Terms with accents or inner punctuation by their plain words, and those words in order."""
    terms = set()
    for postings in index.postings:
        terms.update(postings.terms.to_arrow().take(postings.irregular).to_pylist())
    spellings = defaultdict(set)
    for term in terms:
        for word in plain_words(term):
            spellings[word].add(term)
    return spellings, sorted(spellings)


def _in_both(few: NDArray[np.int64], many: NDArray[np.int64]) -> NDArray[np.int64]:
    """The places in both, each with the lower of its two states."""
    if not len(many):
        return many
    others = many[np.searchsorted(many, few & ~STATE).clip(max=len(many) - 1)]
    return np.minimum(few, others)[few | STATE == others | STATE]
