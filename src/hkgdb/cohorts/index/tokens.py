"""Text cut into terms as Lucene's standard analyzer cuts it, with no stop words or stemming.

These are Unicode's word boundaries (UAX 29): a token is a run of letters, digits and underscores,
which also runs on through ``.':`` between letters and through ``.',;`` between digits.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.core.arrow import as_arrow
from hkgdb.text.buffers import empty
from hkgdb.text.strings import Strings, sorted_distinct

GAP, LETTER, DIGIT, JOINS_LETTERS, JOINS_DIGITS, UNDERSCORE, IDEOGRAPH = 0, 1, 2, 4, 8, 16, 32
_PUNCTUATION = {
    ":·": JOINS_LETTERS,
    ",;": JOINS_DIGITS,
    ".'‘’": JOINS_LETTERS | JOINS_DIGITS,
    "_": UNDERSCORE,
}
_CATEGORIES = {"Nd": DIGIT} | dict.fromkeys(["Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc"], LETTER)
_IDEOGRAPHS = ((0x3041, 0x3097), (0x3400, 0x4DC0), (0x4E00, 0xA000))

# Most bytes need no context: 0 ends a token and 1 belongs to one. Anything more needs a closer
# look, except that punctuation (2) ends a token if a 0 follows, which the second table masks out.
_BYTES = np.array(
    [
        4 if b > 127 or chr(b) == "_" else 2 if chr(b) in ".':,;" else chr(b).isalnum()
        for b in range(256)
    ],
)
_BEFORE = np.where(_BYTES == 0, ~2, ~0)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    """Each token's start and end in bytes, and how many tokens each text has."""

    spans: NDArray[np.uint32]
    lengths: NDArray[np.int64]


def tokenize(texts: Strings) -> Tokens:
    edges = empty(len(texts.data) + len(texts.offsets) + 1, np.uint32)
    short_ascii = len(texts.data) < 1 << 22 and texts.data.max(initial=0) < 0x80
    kinds = _character_kinds(0x80 if short_ascii else 0x10000)
    lengths = _find_edges(*texts, kinds, edges)
    return Tokens(edges[: 2 * lengths.sum()].reshape(-1, 2), lengths)


def character_spans(texts: Strings, tokens: Tokens) -> NDArray[np.int64]:
    """The starts and the ends of the tokens, in characters of their own texts."""
    characters = np.cumsum(np.r_[0, texts.data & 0xC0 != 0x80])
    return characters[tokens.spans.T] - np.repeat(characters[texts.offsets[:-1]], tokens.lengths)


def terms_of(text: str) -> list[str]:
    """The term of each token of a text.

    >>> terms_of("Crohn’s: anti-CCP > 40.5")
    ["crohn's", 'anti', 'ccp', '40.5']
    """
    strings = Strings.of([text])
    spans = tokenize(strings).spans
    if text.isascii():  # Arrow would take longer than a small search.
        return [text[start:end].lower() for start, end in spans.tolist()]
    return _terms(strings, spans).to_pylist()


def has_tokens(text: str) -> bool:
    return bool(re.search("[A-Za-z0-9]", text) or terms_of(text))


def number_terms(texts: Strings, tokens: Tokens) -> tuple[pa.Array, NDArray[np.uint32]]:
    """The distinct terms in order, and each token's place among them."""
    data = texts.data if len(texts.data) > 8 else texts.data.tobytes().ljust(9)
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    numbers = empty(len(tokens.spans), np.uint32)
    bits = 17
    while not (firsts := _number_spellings(eights, tokens.spans, bits, numbers))[0]:
        bits += 2
    terms, places = sorted_distinct(_terms(texts, tokens.spans[firsts[1]]))
    _renumber(numbers, places)
    return terms, numbers


def _terms(texts: Strings, spans: NDArray[np.uint32]) -> pa.Array:
    # With the edges as offsets, the strings are the tokens and the gaps between them in turn.
    edges = np.append(spans.ravel(), len(texts.data)).astype(np.int64)
    spellings = Strings(texts.data, edges).to_arrow().take(as_arrow(np.arange(0, spans.size, 2)))
    return pc.replace_substring(pc.replace_substring(pc.utf8_lower(spellings), "’", "'"), "‘", "'")


@cache
def _character_kinds(count: int) -> NDArray[np.uint8]:
    """Of the first ``count`` characters. A short command does not wait for those beyond ASCII."""
    categories = map(unicodedata.category, map(chr, range(count)))
    kinds = np.zeros(0x10000, np.uint8)
    kinds[:count] = [_CATEGORIES.get(category, GAP) for category in categories]
    for characters, kind in _PUNCTUATION.items():
        kinds[[ord(character) for character in characters]] = kind
    for first, end in _IDEOGRAPHS:
        kinds[first:end] = IDEOGRAPH
    return kinds


@kernel
def _find_edges(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    kinds: NDArray[np.uint8],
    edges: NDArray[np.uint32],
) -> NDArray[np.int64]:
    lengths = np.empty(len(offsets) - 1, np.int64)
    count = 0
    for text in range(len(lengths)):
        at, end, inside, first = offsets[text], offsets[text + 1], 0, count
        while at < end:
            following = data[np.uint64(min(at + 1, end - 1))]
            word, width = _BYTES[data[np.uint64(at)]] & _BEFORE[following], 1
            if word > 1:
                word, width = _in_context(data, at, end, inside, kinds)
                if word == IDEOGRAPH:
                    edges[count] = edges[count + inside] = at
                    count, word, inside = count + inside + 1, 0, 1
                    at, width = at + width, 0
            # Always written, and kept only at an edge: a branch here would be mispredicted.
            edges[np.uint64(count)] = at
            count += word ^ inside
            at, inside = at + width, word
        edges[count] = end
        count += inside
        lengths[text] = (count - first) // 2
    return lengths


@inner_kernel
def _in_context(
    data: NDArray[np.uint8], at: int, end: int, inside: int, kinds: NDArray[np.uint8]
) -> tuple[int, int]:
    """Whether the character belongs to a token (or is one, an ideograph), and the bytes settled."""
    kind, width = _character(data, at, kinds)
    if kind == IDEOGRAPH:
        return IDEOGRAPH, width
    if kind <= DIGIT:
        return int(kind != GAP), width
    while kind == UNDERSCORE and at + width < end and data[at + width] == data[at]:
        width += 1
    after = _character(data, at + width, kinds)[0] if at + width < end else GAP
    if kind == UNDERSCORE:
        return int(inside == 1 or LETTER <= after <= DIGIT), width
    if not inside or not LETTER <= after <= DIGIT:
        return 0, width
    previous = at - 1
    while data[previous] & 0xC0 == 0x80:
        previous -= 1
    joins = kind & (JOINS_LETTERS if after == LETTER else JOINS_DIGITS)
    return int(joins != 0 and _character(data, previous, kinds)[0] == after), width


@inner_kernel
def _character(data: NDArray[np.uint8], at: int, kinds: NDArray[np.uint8]) -> tuple[int, int]:
    """The kind of the UTF-8 character that starts here, and its width in bytes."""
    lead = np.int64(data[at])
    if lead >= 0xF0:
        return GAP, 4
    width = 1 + (lead >= 0xC0) + (lead >= 0xE0)
    point = lead if width == 1 else lead & (0x7F >> width)
    for following in range(at + 1, at + width):
        point = point << 6 | data[following] & 0x3F
    return int(kinds[point]), int(width)


@kernel
def _number_spellings(
    eights: NDArray[np.uint64], spans: NDArray[np.uint32], bits: int, numbers: NDArray[np.uint32]
) -> tuple[bool, NDArray[np.int64]]:
    """Number tokens by a 64-bit hash, in a table of ``2**bits`` slots.

    Gives whether the table was large enough, and the first token of each spelling.
    """
    keys, values = np.zeros(1 << bits, np.uint64), np.zeros(1 << bits, np.uint32)
    firsts, count = np.empty(1 << bits - 1, np.int64), 0
    for token in range(len(spans)):
        at, end, key = np.int64(spans[token, 0]), np.int64(spans[token, 1]), np.uint64(0)
        while end - at > 8:
            key = (key ^ eights[at]) * _MIXER
            key = (key ^ key >> np.uint64(32)) * _MIXER
            at += 8
        start = min(int(at), len(eights) - 1)  # The last bytes begin no eight of their own.
        rest = eights[np.uint64(start)] >> np.uint64(8 * (at - start))
        key = (key ^ rest << np.uint64(64 - 8 * (end - at))) * _MIXER
        slot = (key ^ key >> np.uint64(32)) * _MIXER >> np.uint64(64 - bits)
        while keys[slot] != key:
            if keys[slot] != 0:
                slot = (slot + np.uint64(1)) & np.uint64(len(keys) - 1)
            elif count == len(firsts):
                return False, firsts
            else:
                keys[slot], values[slot], firsts[count] = key, count, token
                count += 1
        numbers[token] = values[slot]
    return True, firsts[:count]


@kernel
def _renumber(numbers: NDArray[np.uint32], places: NDArray[np.int32]) -> None:
    """In place, where ``take`` would fill fresh memory of three times the size."""
    for token in range(len(numbers)):
        numbers[token] = places[numbers[token]]
