"""Abbreviations that a text defines, as in "basal cell carcinoma (BCC)". They hold in all of it."""

from typing import Any

import numpy as np

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.choosing import Choices, cover
from hkgdb.text.spellings import Origin
from hkgdb.text.strings import Bytes
from hkgdb.text.tokens import HYPHENATED, LINE, SYMBOL, Tokens, as_int, key_of

MOST_DEFINITIONS = 64  # In one text.
LONGEST = 10  # Bytes.
LONGEST_AMBIGUOUS = 3

# The bytes of an abbreviation where it is defined, and what it stands for.
_DEFINITION = np.dtype([(name, "i4") for name in ("start", "end", "spelling", "origin")])
_OPEN, _CLOSE, _SEMICOLON, _COMMA = map(key_of, "();,")
_SMALL, _S, _A, _Z = 0x20, *b"saz"


def choose_defined(choices: Choices, tokens: Tokens, data: Bytes) -> None:
    """Give each use its long form's concept, or none if that is no term: "physical exam (PE)"."""
    _choose_defined(choices, tokens, data, np.empty(MOST_DEFINITIONS, _DEFINITION))


@kernel
def _choose_defined(choices: Choices, tokens: Tokens, data: Bytes, defined: Any) -> None:
    count = text = 0
    for at in range(1, len(tokens) + 1):
        if at == len(tokens) or tokens[at].end == tokens[at].start:
            for use in range(text, at if count else text):
                if tokens[use].capitals and tokens[use].gap != HYPHENATED:
                    for number in range(count):
                        _apply(choices, tokens, data, use, defined[number])
            count, text = 0, at
        elif tokens[at].key == _OPEN and count < MOST_DEFINITIONS:
            count += _define(choices, tokens, data, at, defined[count])


@inner_kernel
def _define(choices: Choices, tokens: Tokens, data: Bytes, bracket: int, row: Any) -> bool:
    stop = _word_stop(tokens, bracket + 1)
    if stop >= len(tokens) or tokens[stop].key not in (_CLOSE, _SEMICOLON, _COMMA):
        return False
    start, end = as_int(tokens[bracket + 1].start), as_int(tokens[stop - 1].end)
    end -= data[end - 1] == _S
    capitals = 0
    for byte in range(start, end):
        capitals += _A <= data[byte] + _SMALL <= _Z
    if not 2 <= capitals <= end - start <= LONGEST:
        return False
    first = _long_form(tokens, data, bracket, start, end)
    mention, own = choices[bracket - 1], choices[bracket + 1]
    row.start, row.end, row.spelling, row.origin = start, end, mention.spelling, mention.origin
    if mention.spelling and mention.origin != Origin.DENIAL:
        # A term that is only most of the long form says less than the abbreviation's own meaning.
        most = 2 * (bracket - mention.first) > bracket - first and not own.spelling
        if first and (first == mention.first or most):
            return True
        return _has_initials(tokens, data, as_int(mention.first), bracket, start, end)
    if not first:
        return False
    for at in range(first, bracket):
        if choices[at].spelling:
            return False
    return bracket - first == end - start <= LONGEST_AMBIGUOUS and own.spelling != 0


@inner_kernel
def _word_stop(tokens: Tokens, first: int) -> int:
    """Where a word ends, with all its hyphens."""
    stop = first + 1
    while stop < len(tokens) and tokens[stop].gap == HYPHENATED and stop < first + LONGEST:
        stop += 1
    return stop


@inner_kernel
def _long_form(tokens: Tokens, data: Bytes, bracket: int, start: int, end: int) -> int:
    """The nearest token from which the letters follow in order, the first at its start; or 0."""
    most_words = min(2 * (end - start), end - start + 5)
    for first in range(bracket - 1, max(bracket - 1 - most_words, 0), -1):
        if tokens[first + 1].gap > LINE or tokens[first].shape == SYMBOL:
            return 0
        letter = start
        if data[tokens[first].start] | _SMALL == data[start] | _SMALL:
            for byte in range(tokens[first].start, tokens[bracket].start):
                while letter < end and not _A <= data[letter] | _SMALL <= _Z:
                    letter += 1
                letter += letter < end and data[byte] | _SMALL == data[letter] | _SMALL
        if letter == end:
            return first
    return 0


@inner_kernel
def _has_initials(tokens: Tokens, data: Bytes, first: int, stop: int, start: int, end: int) -> bool:
    """Whether the letters are these words' initials in any order: "myotonic dystrophy (DM)"."""
    for letter in range(start, end):
        found = not _A <= data[letter] | _SMALL <= _Z
        for at in range(first, stop):
            found |= data[tokens[at].start] | _SMALL == data[letter] | _SMALL
        if not found:
            return False
    return True


@inner_kernel
def _apply(choices: Choices, tokens: Tokens, data: Bytes, first: int, defined: Any) -> None:
    """The abbreviation may have a plural, or a word joined to it: "BCCs", "BCC-like"."""
    shift = tokens[first].start - defined.start
    for byte in range(defined.start, defined.end):
        if byte + shift >= len(data) or data[byte + shift] != data[byte]:
            return
    stop, end = first + 1, defined.end + shift
    while stop < _word_stop(tokens, first) and tokens[stop - 1].end < end:
        stop += 1
    rest = tokens[stop - 1].end - end
    whole = rest == 0 or (rest == 1 and data[end] == _S)
    begun = choices[first].spelling and choices[first].first < first
    if whole and not begun and choices[stop - 1].stop <= stop:
        cover(choices, first, stop, defined.spelling, defined.origin)
