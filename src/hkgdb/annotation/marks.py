"""Which rows have which concepts: a sparse matrix for each kind, with its columns by name."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from hkgdb.core.arrays import Integers
from hkgdb.core.concepts import KINDS, name_key
from hkgdb.core.mentions import ConceptKey
from hkgdb.core.records import incidence

EXCLUDED = "excluded"  # In place of a kind: a symptom that was looked for and not found.
MARKED = (*KINDS, EXCLUDED)

_name_key = lru_cache(1 << 16)(name_key)  # Each batch has much the same concepts.


class Marks(NamedTuple):
    matrix: csr_array
    names: tuple[str, ...]


def marks_of(
    rows: Integers, concept: Integers, concepts: Sequence[ConceptKey], height: int
) -> list[Marks]:
    """For each of ``MARKED``, from the row of each mention and its place in ``concepts``.

    One matrix with the kinds below each other sorts them all out in a single pass.
    """
    used = np.flatnonzero(np.bincount(concept)).tolist()
    top, column = np.zeros((2, len(concepts)), np.int32)
    names = []
    for number, kind in enumerate(MARKED):
        own = [i for i in used if concepts[i][0] == kind]
        ordered, column[own] = _in_order([concepts[i][1] for i in own])
        top[own] = number * height
        names.append(ordered)
    shape = len(MARKED) * height, max(map(len, names))
    whole = incidence(top.take(concept) + rows, column.take(concept), shape)
    return [Marks(_rows(whole, i * height, height, len(own)), own) for i, own in enumerate(names)]


def stacked(parts: Sequence[Marks]) -> Marks:
    """The parts below each other. All are in order of name, so their rows stay sorted."""
    names, columns = _in_order([name for part in parts for name in part.names])
    matrix = vstack(
        [csr_array((m.data, m.indices, m.indptr), (m.shape[0], len(names))) for m, _ in parts]
    )
    start = first = 0
    for part in parts:
        own = matrix.indices[start : start + part.matrix.nnz]
        own[:] = columns[first:].take(own)
        start, first = start + len(own), first + len(part.names)
    matrix.sum_duplicates()  # Only a simulated dataset that is appended to may be out of order.
    return Marks(matrix, names)


def _rows(matrix: csr_array, first: int, height: int, width: int) -> csr_array:
    """Unlike SciPy's slices, this looks at no cell."""
    ends = matrix.indptr[first : first + height + 1]
    cells = slice(ends[0], ends[-1])
    parts = matrix.data[cells], matrix.indices[cells], ends - ends[0]
    return csr_array(parts, (height, width), copy=True)


def _in_order(names: Sequence[str]) -> tuple[tuple[str, ...], Integers]:
    """The distinct names, each in the spelling that it first had; and the place of each name."""
    keys = {name: _name_key(name) for name in dict.fromkeys(names)}
    first = {key: name for name, key in reversed(keys.items())}
    places = {key: place for place, key in enumerate(sorted(first))}
    return tuple(map(first.__getitem__, places)), np.array(
        [places[keys[n]] for n in names], np.int32
    )
