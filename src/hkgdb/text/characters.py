"""How each character counts in a token: its class, and its share of the token's key."""

import unicodedata
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hkgdb.text.buffers import built_once

SMALL, CAPITAL, DIGIT, SILENT, APOSTROPHE, HYPHEN, SIGN, BLANK, NEWLINE = range(9)
CHARACTER = np.dtype([("scale", "u8"), ("shift", "u8"), ("kind", "u1")], align=True)
PLANE = 0x10000
BASE = 0x9E3779B97F4A7C15

_KINDS = {
    **dict.fromkeys("'’‘ʼ´`", APOSTROPHE),
    **dict.fromkeys("-‐‑–−", HYPHEN),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", NEWLINE),
    **dict.fromkeys("\u200b\ufeff_", BLANK),
}
_CATEGORIES = {"Lu": CAPITAL, "Lt": CAPITAL, "Nd": DIGIT, "Mn": SILENT, "Cf": SILENT, "Cc": BLANK}
_MAJOR_CATEGORIES = {"L": SMALL, "M": SMALL, "Z": BLANK}
_PLAIN = str.maketrans("‐‑–−—“”", '-----""')
# Every character outside these blocks, as in Chinese, is a token by itself.
_ALPHABETS = (range(0x1000), range(0x1E00, 0x2220), range(0xFB00, 0xFB07), range(0xFE00, 0xFF60))


@cache
def character_table() -> NDArray[np.void]:
    """A row per character of the basic plane. Reading one turns key into key * scale + shift.

    That is a polynomial hash of the plain spelling, so "É" counts as "e" and "ﬁ" as "fi".
    """
    return built_once("characters", {"table": CHARACTER}, lambda: {"table": _table()})["table"]


def _table() -> NDArray[np.void]:
    table = np.empty(PLANE, dtype=CHARACTER)
    table["scale"], table["shift"], table["kind"] = BASE, np.arange(PLANE), SIGN
    points = list(chain(*_ALPHABETS))
    table[points] = np.array([_row(chr(point)) for point in points], dtype=CHARACTER)
    return table


def _row(character: str) -> tuple[int, int, int]:
    scale, shift = 1, 0
    for plain in unicodedata.normalize("NFKD", character.translate(_PLAIN)).casefold():
        if _kind(plain) != SILENT:
            scale, shift = scale * BASE % 2**64, (shift * BASE + ord(plain)) % 2**64
    return scale, shift, _kind(character)


def _kind(character: str) -> int:
    if character in _KINDS:
        return _KINDS[character]
    category = unicodedata.category(character)
    return _CATEGORIES.get(category, _MAJOR_CATEGORIES.get(category[0], SIGN))
