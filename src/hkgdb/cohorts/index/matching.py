"""Where words and phrases occur, however they are spelt.

Ranking with the four plain models takes terms exactly as Lucene does. Here ``crohn`` also finds
``Crohn’s``, ``meniere`` finds ``Ménière``, and ``asthma`` finds ``PMH:asthma``.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, POSITION_SHIFT, STATE
from hkgdb.cohorts.index.reader import Index, per_index
from hkgdb.cohorts.index.segment import Segment
from hkgdb.cohorts.index.tokens import terms_of
from hkgdb.core.arrow import as_arrow
from hkgdb.text.strings import Strings

_AFTER_EVERY_CHARACTER = "\U0010ffff"
_SHORTEST_STEM = 3
_NOWHERE = np.empty(0, np.int64)
_GLUE = re.compile(r"(?<=[^\W\d]{2})[.:_]+(?=[^\W\d]{2})")


def plain_words(term: str) -> list[str]:
    """A term without accents or a possessive, and cut where a space was left out.

    >>> plain_words("pmh:ménière's")
    ['pmh', 'meniere']
    """
    if not term.isascii():
        term = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", term))
    return [plain for word in _GLUE.split(term) if (plain := word.removesuffix("'s"))]


def stem(word: str) -> str:
    # A stemmer cannot be shared among threads, and costs nothing to make without its cache.
    return Stemmer.Stemmer("english", 0).stemWord(word)


def words_of(text: str) -> list[str]:
    return [word for term in terms_of(text) for word in plain_words(term)]


class Phrase(NamedTuple):
    """The places at which a phrase of ``length`` tokens starts."""

    places: NDArray[np.int64]
    length: int


class _Word(NamedTuple):
    """The numbers of its ``terms`` in each segment that has any."""

    terms: dict[int, list[int]]
    occurrences: int


class Matcher:
    """Looks up words in one index, or in some of its segments."""

    def __init__(self, index: Index, segments: range | None = None) -> None:
        self.index = index
        self._segments = range(len(index.segments)) if segments is None else segments
        self._postings = [index.postings[number] for number in self._segments]
        self._words: dict[frozenset[str], _Word] = {}
        self._forms: dict[str, set[str]] = {}
        self._phrases: dict[tuple[str, ...], Phrase] = {}

    def spellings(self, word: str) -> set[str]:
        """The terms that stand for one of ``words_of`` a text."""
        return {word, *_irregular_spellings(self.index)[0].get(word, ())}

    def forms(self, word: str) -> set[str]:
        """The terms of the index that share the word's stem."""
        if word not in self._forms:
            self._forms[word] = self._find_forms(word)
        return self._forms[word]

    def inflected(self, words: tuple[str, ...]) -> Phrase:
        """In any form and state. A lone word is quickly read again, and its places may be many."""
        if (phrase := self._phrases.get(words)) is None:
            phrase = Phrase(self.places(list(map(self.forms, words))), len(words))
            if len(words) > 1:
                self._phrases[words] = phrase
        return phrase

    def starting_with(self, prefix: str) -> set[str]:
        """The words of the index that start with ``prefix``."""
        limits = prefix, prefix + _AFTER_EVERY_CHARACTER
        _, irregular = _irregular_spellings(self.index)
        first, end = (bisect_left(irregular, limit) for limit in limits)
        regular = {term for term in self.terms_starting_with(prefix) if plain_words(term) == [term]}
        return regular.union(irregular[first:end])

    def terms_starting_with(self, prefix: str) -> set[str]:
        bounds, terms = Strings.of([prefix, prefix + _AFTER_EVERY_CHARACTER]), set()
        for postings in self._postings:
            terms.update(postings.terms.encoded(*postings.terms.locate(bounds)[0].tolist()))
        return set(map(bytes.decode, terms))

    def places(self, phrase: Sequence[Collection[str]]) -> NDArray[np.int64]:
        """Where a term of each collection follows one of the collection before, in order.

        A place is an occurrence, as ``postings`` describes it, at the phrase's first term. A
        phrase is denied only if all its terms are, so "denies chest pain" can be looked for.
        """
        words = [self._word(frozenset(terms)) for terms in phrase]
        # The rarest word goes first, and the others are read only in its documents.
        order = sorted(range(len(words)), key=lambda step: words[step].occurrences)
        parts = [_NOWHERE]
        for number in words[order[0]].terms if words else ():
            if all(number in word.terms for word in words):
                steps = [(step, words[step].terms[number]) for step in order]
                places = _phrase_in(self.index.segments[number], steps)
                parts.append(places + (self.index.starts[number] << DOCUMENT_SHIFT))
        return np.concatenate(parts)

    def _find_forms(self, word: str) -> set[str]:
        root = stem(word)
        start = commonprefix([word, root])  # noqa: RUF071
        if len(start) < _SHORTEST_STEM:
            return self.spellings(word)
        # Forms can differ in the stem's last letter: dizzy, dizziness; bruise, bruising.
        start = start[:-1] if start[-1] in "eiy" and len(start) > _SHORTEST_STEM else start
        forms = {other for other in self.starting_with(start) if stem(other) == root}
        return {term for form in forms | {word} for term in self.spellings(form)}

    def _word(self, spellings: frozenset[str]) -> _Word:
        if spellings not in self._words:
            wanted, terms, occurrences = Strings.of(spellings), {}, 0
            for number, postings in zip(self._segments, self._postings, strict=True):
                places, found = postings.terms.locate(wanted)
                if own := places[found].tolist():
                    terms[number], starts = own, postings.occurrence_starts
                    occurrences += sum(starts.item(term + 1) - starts.item(term) for term in own)
            self._words[spellings] = _Word(terms, occurrences)
        return self._words[spellings]


def _phrase_in(segment: Segment, steps: Iterable[tuple[int, list[int]]]) -> NDArray[np.int64]:
    """``steps`` has each word's place in the phrase, and its terms."""
    found = None
    for step, terms in steps:
        places = np.concatenate([segment.occurrences(term, found) for term in terms])
        if len(terms) > 1:
            places.sort(kind="stable")
        if step:  # A word too near the start of its document must not point into the one before.
            places = places[places.astype(np.uint32) >= step << POSITION_SHIFT]
            places -= step << POSITION_SHIFT
        found = places if found is None else _in_both(found, places)
        if not len(found):
            break
    return _NOWHERE if found is None else found


@per_index
def _irregular_spellings(index: Index) -> tuple[dict[str, set[str]], list[str]]:
    """Terms with accents or inner punctuation by their plain words, and those words in order."""
    terms = set()
    for postings in index.postings:
        terms.update(postings.terms.to_arrow().take(as_arrow(postings.irregular)).to_pylist())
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
