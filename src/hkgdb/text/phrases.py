"""The longest known phrase at each token, from a hash table of phrases and their beginnings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.core.kernels import kernel
from hkgdb.text.batches import Positions, whole_batch
from hkgdb.text.tokens import LINE, NUMBER, TITLE, YEAR, Tokens, tokenize

Matches: TypeAlias = NDArray[np.int32]

ANY_CASE, EXACT_CASE, ANY_NUMBER = range(3)
NO_PHRASE = -1

_SLOT = np.dtype([("key", "u8"), ("phrase", "i4"), ("goes_on", "?")], align=True)
_MIX = np.uint64(0xD6E8FEB86659FD93)


@dataclass(frozen=True)
class Phrases:
    """Phrases to look for. Those that read the same all go by the number of the first."""

    slots: NDArray[np.void]
    reading: int
    lengths: Positions  # In tokens.
    numbers: Matches

    @classmethod
    def of(cls, phrases: Sequence[str], reading: int) -> "Phrases":
        batch = whole_batch(phrases)
        tokens = tokenize(batch)
        tokens = tokens[tokens["end"] > tokens["start"]]
        bounds = np.searchsorted(tokens["start"], batch.bounds)
        # At most a quarter full, so that most words are dismissed at the first slot.
        slots = np.zeros(4 << len(tokens).bit_length(), dtype=_SLOT)
        return cls(slots, reading, np.diff(bounds), _fill(slots, tokens, bounds, reading))

    def longest(self, tokens: Tokens) -> Matches:
        """For each token, the number of the longest phrase that starts there, or ``NO_PHRASE``."""
        if not len(self.lengths):
            return np.full(len(tokens), NO_PHRASE, dtype=np.int32)
        return _longest(self.slots, tokens, self.reading)


@kernel
def _fill(slots: NDArray[np.void], tokens: Tokens, bounds: Positions, reading: int) -> Matches:
    numbers = np.empty(len(bounds) - 1, dtype=np.int32)
    for phrase in range(len(numbers)):
        key, numbers[phrase] = np.uint64(0), NO_PHRASE
        for at in range(bounds[phrase], bounds[phrase + 1]):
            key = _extend(key, tokens[at], reading)
            slot = slots[_place(slots, key)]
            if not slot.key:
                slot.key, slot.phrase = key, NO_PHRASE
            if at + 1 < bounds[phrase + 1]:
                slot.goes_on = True
            else:
                slot.phrase = numbers[phrase] = phrase if slot.phrase == NO_PHRASE else slot.phrase
    return numbers


@kernel
def _longest(slots: NDArray[np.void], tokens: Tokens, reading: int) -> Matches:
    matches = np.empty(len(tokens), dtype=np.int32)
    for first in range(len(tokens)):
        key, matches[first] = np.uint64(0), NO_PHRASE
        for at in range(first, len(tokens)):
            gap = tokens[at].gap
            if at > first and (gap > LINE or (gap == LINE and tokens[at].shape == TITLE)):
                break
            key = _extend(key, tokens[at], reading)
            slot = slots[_place(slots, key)]
            if slot.key and slot.phrase != NO_PHRASE:
                matches[first] = slot.phrase
            if not slot.goes_on:
                break
    return matches


@kernel
def _extend(key: np.uint64, token: Any, reading: int) -> np.uint64:
    """The key of a phrase with one more token. It is never 0, which marks an empty slot."""
    word = token.key
    if reading == EXACT_CASE:
        word += np.uint64(token.capitals) * _MIX
    elif reading == ANY_NUMBER and NUMBER <= token.shape <= YEAR:
        word = np.uint64(token.shape)
    mixed = (key + word) * _MIX
    return (mixed ^ mixed >> np.uint64(32)) | np.uint64(1)


@kernel
def _place(slots: NDArray[np.void], key: np.uint64) -> np.int64:
    """The slot that holds ``key``, or the empty one where it belongs."""
    mask = len(slots) - 1
    place = np.int64(key >> np.uint64(1)) & mask
    while slots[place].key and slots[place].key != key:
        place = (place + 1) & mask
    return place
