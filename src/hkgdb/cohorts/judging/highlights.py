"""What to highlight in a record. It depends on the topic and the assessor's search, never a run."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from hkgdb.cohorts.ranking.enhanced.wording import word_weight
from hkgdb.text.extractor import Extractor
from hkgdb.text.terms import Term, concept_terms
from hkgdb.vocabulary.vocabulary import Vocabulary

PLAIN, OF_TOPIC, SOUGHT = range(3)

Span = tuple[int, int]

# Shorter words are mostly units, unless in capitals. A prefix says nothing alone.
_WORD = re.compile(r"\b(?!(?i:anti|pre|post|non)-)(?:[^\W\d_][^\W_]{2,39}|[A-Z][A-Z\d])\b")
_SOUGHT = re.compile(r'["“]([^"“”]+)["”]?|([^\s"“”]+)')
_LONGEST_ABBREVIATION = 3


class TopicTerms:
    """Makes extractors of a topic's words, and of every wording of the concepts that it names."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._concepts = {(concept.kind, concept.name): concept for concept in vocabulary.concepts}
        self._reader = Extractor.from_vocabulary(vocabulary)

    def extractor(self, forms: Mapping[str, str]) -> Extractor:
        # A clinical case, form B, is full of detail that decides nothing.
        text = "\n".join([text for form, text in forms.items() if form != "B"] or forms.values())
        numbers = dict.fromkeys(self._reader.mentions([text]).concept.tolist())
        named = list(concept_terms(self._concepts[self._reader.concepts[n]] for n in numbers))
        known = {term.text.lower() for term in named}
        words = {w.lower(): w for w in _WORD.findall(text) if word_weight(w.lower()) == 1}
        others = [_word_term(word) for key, word in words.items() if key not in known]
        return Extractor([*named, *others])


def search_patterns(search: str) -> list[str]:
    """A pattern, for Python and RE2 alike, per word or quoted phrase. Accents do not count.

    >>> phrase, word = search_patterns('"creme brulee" x')
    >>> re.search(phrase, "a crème  brûlée")[0]
    'crème  brûlée'
    """
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", search.replace("’", "'")))
    phrases = [(quoted or word).split() for quoted, word in _SOUGHT.findall(plain)]
    return [r"\s+".join(map(_word_pattern, words)) for words in phrases if words]


def pieces(text: str, of_topic: Iterable[Span], patterns: Iterable[str]) -> list[tuple[str, int]]:
    """The whole text in stretches that are ``PLAIN``, ``OF_TOPIC`` or ``SOUGHT``.

    >>> pieces("a fever", [(2, 7)], ["er"])
    [('a ', 0), ('fev', 1), ('er', 2)]
    """
    kinds = np.full(len(text), PLAIN, np.int8)
    for start, end in of_topic:
        kinds[start:end] = OF_TOPIC
    for pattern in patterns:
        for match in re.finditer(pattern, text, re.IGNORECASE):
            kinds[match.start() : match.end()] = SOUGHT
    edges = np.flatnonzero(np.diff(kinds, prepend=-1, append=-1)).tolist() if text else []
    return [(text[start:end], int(kinds[start])) for start, end in pairwise(edges)]


def _word_term(word: str) -> Term:
    exact = word.isupper() and len(word) <= _LONGEST_ABBREVIATION
    return Term(word, word.lower() if word.istitle() and not exact else word, exact_case=exact)


def _word_pattern(word: str) -> str:
    letters = unicodedata.normalize("NFC", word)
    return "".join(_letter_patterns().get(c.lower()) or re.escape(c) for c in letters)


@cache
def _letter_patterns() -> dict[str, str]:
    """For each letter, itself with any accent, be that one character or two."""
    accented: dict[str, str] = defaultdict(str)
    for letter in map(chr, [*range(0xC0, 0x530), *range(0x1E00, 0x2000)]):
        if len(parts := unicodedata.normalize("NFD", letter)) > 1 and parts[0].isalpha():
            accented[parts[0].lower()] += letter
    letters = {base: f"[{base}{others}][\u0300-\u036f]*" for base, others in accented.items()}
    return letters | {"'": "['’]"}
