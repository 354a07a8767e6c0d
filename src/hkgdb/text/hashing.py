"""Tables that find a row by a 64-bit key. Row 0 stands for every key that is not there."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel

Keys: TypeAlias = NDArray[np.uint64]
Rows: TypeAlias = NDArray[np.uint32]

_MIX = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)


def slots_of(keys: Keys, room: int = 2) -> Rows:
    """An index of the first row with each key. It has at least ``room`` slots for each."""
    slots = np.zeros(room << len(keys).bit_length(), np.uint32)
    _fill(slots, keys)
    return slots


@kernel
def _fill(slots: Rows, keys: Keys) -> None:
    for row in range(1, len(keys)):
        place = place_of(slots, keys, keys[row])
        slots[place] = slots[place] or row


@inner_kernel
def find_rows(wanted: NDArray[np.void], count: int, slots: Rows, keys: Keys, rows: Rows) -> None:
    """The row of each ``key`` of the first records. In two loops, the waits for memory overlap."""
    for at in range(count):
        rows[at] = slots[home_of(wanted[at].key, len(slots))]
    for at in range(count):
        if min(np.uint64(rows[at]), keys[rows[at]] ^ wanted[at].key):  # Another key is there.
            rows[at] = slots[place_of(slots, keys, wanted[at].key)]


@inner_kernel
def place_of(slots: Rows, keys: Keys, key: np.uint64) -> np.uint64:
    """The slot that holds the row of ``key``, or the empty one where it belongs."""
    place, last = home_of(key, len(slots)), np.uint64(len(slots) - 1)
    while slots[place] and keys[slots[place]] != key:
        place = (place + np.uint64(1)) & last
    return place


@inner_kernel
def home_of(key: np.uint64, cells: int) -> np.uint64:
    """Where a key belongs among a number of cells that is a power of two."""
    return key * _MIX >> _HALF & np.uint64(cells - 1)


@inner_kernel
def mixed(value: Any) -> np.uint64:
    """A number whose bits all depend on those of ``value``."""
    spread = np.uint64(value) * _MIX
    spread = (spread ^ spread >> _HALF) * _MIX
    return spread ^ spread >> _HALF
