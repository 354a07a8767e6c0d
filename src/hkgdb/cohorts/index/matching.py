"""Where words and phrases occur, however they are spelt.

Ranking with the four plain models takes terms exactly as Lucene does. Here ``crohn`` also finds
``Crohn’s``, ``meniere`` finds ``Ménière``, and ``asthma`` finds ``PMH:asthma``.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, NEXT_POSITION
from hkgdb.cohorts.index.reader import Index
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
    return [word.removesuffix("'s") for word in _GLUE.split(term)]


def words_of(text: str) -> list[str]:
    return [word for term in terms_of(text) for word in plain_words(term)]


class Matcher:
    """Looks up words in one index. Keep it between look-ups: it learns the index's spellings."""

    def __init__(self, index: Index) -> None:
        self.index = index

    def documents(self, phrase: str, *, denied: bool = False) -> NDArray[np.int64]:
        """The documents with a word or phrase. ``denied`` counts negated and family mentions."""
        places = self.places([self.spellings(word) for word in words_of(phrase)], denied=denied)
        return np.unique(places >> DOCUMENT_SHIFT)

    def spellings(self, word: str) -> set[str]:
        """The terms that stand for one of ``words_of`` a text."""
        return {word, *self._irregular.get(word, ())}

    def starting_with(self, prefix: str) -> set[str]:
        """The words of the index that start with ``prefix``."""
        limits = prefix, prefix + _AFTER_EVERY_CHARACTER
        bounds, terms = Strings.of(limits), set()
        for segment in self.index.segments:
            (first, end), _ = segment.postings.terms.locate(bounds)
            terms.update(segment.postings.terms.to_arrow()[first:end].to_pylist())
        first, end = (bisect_left(self._irregular_words, limit) for limit in limits)
        regular = {term for term in terms if plain_words(term) == [term]}
        return regular.union(self._irregular_words[first:end])

    def places(
        self, phrase: Sequence[Collection[str]], *, denied: bool = False
    ) -> NDArray[np.int64]:
        """Where a term of each collection follows one of the collection before, in order.

        A place is the occurrence of the last term, as ``postings`` describes it. A phrase is
        denied only if all its terms are, so that "denies chest pain" can be looked for.
        """
        found = np.empty(0, np.int64)
        for number, terms in enumerate(phrase):
            following = self._occurrences(terms)
            if number:
                expected = (found | 1) + NEXT_POSITION
                places = np.searchsorted(expected, following).clip(max=len(expected) - 1)
                follows = expected[places] == following | 1
                following = following[follows] & (found[places[follows]] | ~1)
            if not len(found := following):
                break
        return found if denied else found[found & 1 == 0]

    def _occurrences(self, terms: Iterable[str]) -> NDArray[np.int64]:
        wanted, parts = Strings.of(terms), [np.empty(0, np.int64)]
        for start, segment in zip(self.index.starts, self.index.segments, strict=False):
            places, found = segment.postings.terms.locate(wanted)
            offset = start << DOCUMENT_SHIFT
            parts += [segment.postings.occurrences(t, t + 1) + offset for t in places[found]]
        return np.sort(np.concatenate(parts), kind="stable")

    @cached_property
    def _irregular(self) -> dict[str, set[str]]:
        terms = set()
        for postings in (segment.postings for segment in self.index.segments):
            terms.update(postings.terms.to_arrow().take(postings.irregular).to_pylist())
        spellings = defaultdict(set)
        for term in terms:
            for word in plain_words(term):
                spellings[word].add(term)
        return spellings

    @cached_property
    def _irregular_words(self) -> list[str]:
        return sorted(self._irregular)
