"""Words, numbers and signs, each with a 64-bit key that ignores letter case and accents."""

from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel, trailing_zeros
from hkgdb.text import characters as c
from hkgdb.text.batches import Positions
from hkgdb.text.buffers import empty
from hkgdb.text.strings import Bytes, Strings

Tokens: TypeAlias = NDArray[np.void]
as_int: Any = np.int64  # Given one type of integer, Numba compiles a function only once.

TOKEN = np.dtype(
    [
        ("key", "u8"),
        ("start", "i4"),  # In bytes of the batch.
        ("end", "i4"),
        ("capitals", "u4"),  # A bit for each letter that is a capital.
        ("shape", "u1"),
        ("gap", "u1"),  # What lies between this token and the one before.
    ],
    align=True,
)
LOWER, TITLE, UPPER, NUMBER, YEAR, SYMBOL = range(6)
GLUED, HYPHENATED, SPACE, LINE, PARAGRAPH, TEXT = range(6)

_LINE_FEED, _RETURN, _SPACE, _POINT, _STAR, _ZERO, _A, _Z = b"\n\r .*0az"
_RULED = tuple(b".-=#~")
_ENDS_WORD = np.isin(np.arange(256), list(b" \n\r.,:;-/)"))
_IS_STOP = np.isin(np.arange(256), list(b".,:;"))
_BASE = np.uint64(c.BASE)
_POWERS = np.array([pow(c.BASE, power, 2**64) for power in range(9)], np.uint64)
# For arithmetic on eight bytes at once.
_ONES, _LOWERED, _HIGH_BITS, _FROM_A, _PAST_Z = (
    np.uint64(0x0101010101010101 * byte) for byte in (1, 0x20, 0x80, 0x80 - _A, 0x7F - _Z)
)
_GATHER = np.uint64(0x0102040810204080)  # Brings the lowest bit of each byte into the top one.


def tokenize(texts: Strings) -> Tokens:
    """The tokens of all texts. A hyphen between words is a gap; an apostrophe in one is silent.

    An empty token comes before each text, so that no token's neighbour lies in another text.
    """
    tokens = empty(len(texts.data) + len(texts.offsets), TOKEN)
    return tokens[: _tokenize(*texts, c.character_table(), tokens)]


def borders_of(tokens: Tokens) -> Positions:
    """Where the empty token before each text stands."""
    return np.flatnonzero(tokens["end"] == tokens["start"])


def key_of(word: str) -> np.uint64:
    """The key of one sign, or of a word in small letters without accents."""
    return np.uint64(reduce(lambda key, letter: (key * c.BASE + ord(letter)) % 2**64, word, 0))


@inner_kernel
def continues(token: Any) -> bool:
    """A phrase may run on into the next line, unless that starts with a capitalised word."""
    return bool(token.gap + (token.shape == TITLE) <= LINE)


@kernel
def _tokenize(data: Bytes, bounds: Positions, table: NDArray[np.void], tokens: Tokens) -> int:
    count = 0
    for text in range(len(bounds) - 1):
        at, stop, gap = bounds[text], bounds[text + 1], as_int(TEXT)
        _write_border(tokens[count], at)
        count += 1
        while at < stop:
            # Plain words and the stops after them are most of any text, and so worth a short cut.
            key, capitals, after, length = np.uint64(0), 0, at, 8
            while length == 8 and after < min(stop, at + 24, len(data) - 8):
                eight = _eight_bytes(data, after)
                length, more = _leading_letters(eight)
                key, capitals = _extended(key, eight, length), capitals | more << (after - at)
                after += length
            shape = UPPER if capitals + 1 == 1 << (after - at) else capitals & TITLE
            if after == at and _IS_STOP[data[at]] and at + 1 < stop and data[at + 1] == _SPACE:
                key, shape, after = np.uint64(data[at]), SYMBOL, at + 1
            if at < after < stop and _ENDS_WORD[data[np.uint64(after)]]:
                token, spaced = tokens[np.uint64(count)], data[np.uint64(after)] == _SPACE
                token.key, token.capitals, token.shape = key, capitals, shape
                token.start, token.end, token.gap = at, after, gap
                at, count, gap = after + spaced, count + 1, SPACE if spaced else GLUED
                continue
            point, after = _decode(data, at)
            kind = table[min(point, c.PLANE - 1)].kind
            if kind in (c.BLANK, c.SILENT, c.NEWLINE):
                paired = point == _RETURN and after < stop and data[after] == _LINE_FEED
                breaks = kind == c.NEWLINE and not paired
                gap = max(gap, SPACE if not breaks else LINE if gap < LINE else PARAGRAPH)
            elif (
                kind == c.HYPHEN
                and gap == GLUED
                and tokens[count - 1].shape != SYMBOL
                and _joins(data, after, stop, table)
            ):
                gap = HYPHENATED
            elif point != _STAR or not _is_emphasis(data, at, bounds[text], stop, gap):
                token = tokens[count]
                if kind <= c.DIGIT:
                    after = _read_word(data, at, stop, table, token)
                else:
                    token.key = table[point].shift if point < c.PLANE else np.uint64(point)
                    after = _read_sign(data, at, after, stop, token)
                token.start, token.end, token.gap = at, after, gap
                count, gap = count + 1, GLUED
            at = after
    return count


@inner_kernel
def _eight_bytes(data: Bytes, at: int) -> np.uint64:
    """As one number, with the first byte lowest. The processor reads it in one go."""
    eight = np.uint64(0)
    for place in range(8):
        eight |= np.uint64(data[np.uint64(at + place)]) << np.uint64(8 * place)
    return eight


@inner_kernel
def _leading_letters(eight: np.uint64) -> tuple[int, int]:
    """How many English letters these bytes start with, and a bit for each that is a capital."""
    small = eight | _LOWERED
    others = (~(small + _FROM_A) | (small + _PAST_Z) | eight) & _HIGH_BITS
    length = as_int(trailing_zeros(others)) >> 3
    capitals = as_int((~eight >> np.uint64(5) & _ONES) * _GATHER >> np.uint64(56))
    return length, capitals & (1 << length) - 1


@inner_kernel
def _extended(key: np.uint64, eight: np.uint64, length: int) -> np.uint64:
    """The key of a word that goes on with the first ``length`` of these letters."""
    half = np.uint64(32 - 4 * length)  # No processor shifts by all 64 bits at once.
    key, letters = key * _POWERS[np.uint64(length)], (eight | _LOWERED) << half << half
    for place in range(8):
        key += (letters >> np.uint64(8 * place) & np.uint64(0xFF)) * _POWERS[7 - place]
    return key


@inner_kernel
def _is_emphasis(data: Bytes, star: int, first: int, stop: int, gap: int) -> bool:
    """The stars of Markdown's "**Fever:**" and "no *fever*", as against a bullet."""
    following = data[star + 1] if star + 1 < stop else _SPACE
    return (
        gap < SPACE
        or following == _STAR
        or (following > _SPACE and gap == SPACE)
        or (star > first and data[star - 1] == _STAR)
    )


@inner_kernel
def _read_sign(data: Bytes, start: int, after: int, stop: int, token: Any) -> int:
    """Three or more of a sign, as in "-----", are one token whatever their number."""
    token.capitals, token.shape, end = 0, SYMBOL, after
    while end < stop and data[end] == data[start] and data[start] in _RULED:
        end += 1
    if end - start < 3 or end == after:
        return after
    token.key *= _BASE
    return end


@inner_kernel
def _write_border(token: Any, at: int) -> None:
    token.key, token.capitals, token.shape = 0, 0, SYMBOL
    token.start, token.end, token.gap = at, at, TEXT


@inner_kernel
def _read_word(data: Bytes, start: int, stop: int, table: NDArray[np.void], token: Any) -> int:
    """Fill in the key, capitals and shape of the word or number at ``start``; return its end."""
    key, capitals, letters, small, at = np.uint64(0), 0, 0, 0, start
    while at < stop:
        byte = data[np.uint64(at)]
        if _A <= byte <= _Z:
            key, small, letters, at = key * _BASE + byte, small + 1, letters + 1, at + 1
            continue
        if byte == _SPACE:
            break
        point, after = _decode(data, at)
        character = table[min(point, c.PLANE - 1)]
        if character.kind <= c.SILENT:
            key = key * character.scale + character.shift
            capitals |= (character.kind == c.CAPITAL) << (letters & 31)
            small += character.kind == c.SMALL
            letters += character.kind != c.SILENT
        elif point == _POINT and not small and not capitals:
            if _kind_at(data, after, stop, table) != c.DIGIT:
                break
            key = key * character.scale + character.shift
        elif character.kind != c.APOSTROPHE or _kind_at(data, after, stop, table) > c.CAPITAL:
            break
        at = after
    token.key, token.capitals = key, capitals
    if small:
        token.shape = TITLE if capitals & 1 else LOWER
    elif capitals:
        token.shape = UPPER
    else:
        year = at - start == 4 and 19 <= 10 * (data[start] - _ZERO) + data[start + 1] - _ZERO <= 20
        token.shape = YEAR if year else NUMBER
    return at


@inner_kernel
def _joins(data: Bytes, at: int, stop: int, table: NDArray[np.void]) -> bool:
    """Whether a word goes on after a hyphen, at once or on the next line."""
    if _kind_at(data, at, stop, table) <= c.DIGIT:
        return True
    at += at < stop and data[at] == _RETURN
    return at < stop and data[at] == _LINE_FEED and _kind_at(data, at + 1, stop, table) == c.SMALL


@inner_kernel
def _kind_at(data: Bytes, at: int, stop: int, table: NDArray[np.void]) -> int:
    return table[min(_decode(data, at)[0], c.PLANE - 1)].kind if at < stop else c.BLANK


@inner_kernel
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point at a byte, and where the next one starts."""
    lead = data[at] & 0xFF
    if lead < 0x80:
        return lead, at + 1
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> width)
    for place in range(at + 1, min(at + width, len(data))):
        point = point << 6 | data[place] & 0x3F
    return point, at + width
