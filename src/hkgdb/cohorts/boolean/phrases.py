"""Where the words of a criterion stand in the index, whatever they mean."""

import numpy as np

from hkgdb.cohorts.index.matching import Matcher, Phrase, words_of
from hkgdb.cohorts.index.tokens import terms_of
from hkgdb.core.errors import NotFoundError

_SHORTEST_PREFIX = 3


def exact_phrase(matcher: Matcher, text: str) -> Phrase:
    """In any state. A final * stands for any ending."""
    if glued := _glued(matcher, text):
        return glued
    words = words_of(text)
    if not words:
        raise NotFoundError("the index holds no such characters. Write a word.")
    terms = [matcher.spellings(word) for word in words]
    if text.endswith("*"):
        if len(words[-1]) < _SHORTEST_PREFIX:
            raise NotFoundError(f"give at least {_SHORTEST_PREFIX} letters before the *.")
        terms[-1] = terms[-1].union(*map(matcher.spellings, matcher.starting_with(words[-1])))
    return Phrase(matcher.places(terms), len(words))


def inflected_phrase(matcher: Matcher, text: str) -> Phrase:
    """With any form of each word."""
    if not (words := tuple(words_of(text))):
        return Phrase(np.empty(0, np.int64), 1)
    return _glued(matcher, text) or matcher.inflected(words)


def _glued(matcher: Matcher, text: str) -> Phrase | None:
    """A name such as ``heart_rate`` is two words, but one token where documents have it so."""
    terms = terms_of(text)
    if len(terms) >= len(words_of(text)):
        return None
    spellings = [{term} for term in terms]
    if text.endswith("*"):
        spellings[-1] = matcher.terms_starting_with(terms[-1])
    places = matcher.places(spellings)
    return Phrase(places, len(terms)) if len(places) else None
