"""Counting in sparse 0/1 matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hkgdb.compute.kernels import kernel
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.records import column_counts

Rows = tuple[Integers, Integers]
Pairs = tuple[Integers, Integers]  # The row and the column of each of some cells.

_FEW_PAIRS = 2_000_000


def rows_of(matrix: csr_array) -> Rows:
    """A matrix for kernels: where each row starts, and its columns.

    With one type of index, a kernel is compiled once. Unsigned ones need no check of their sign.
    """
    starts, columns = (a.astype(np.int32, copy=False) for a in (matrix.indptr, matrix.indices))
    return starts.view(np.uint32), columns.view(np.uint32)


def cooccurrences(first: csr_array, second: csr_array) -> csr_array:
    """How many records have each column of ``first`` together with each of ``second``."""
    shape = first.shape[1], second.shape[1]
    if shape[0] * shape[1] > min(_FEW_PAIRS, 10 * first.nnz + 10_000):
        return (first.T.tocsr().astype(np.int32) @ second).sorted_indices()
    both = np.zeros(shape, np.int32)  # One pass over the records is several times as quick.
    _count_pairs(rows_of(first), rows_of(second), both)
    return csr_array(both)


@kernel
def _count_pairs(first: Rows, second: Rows, both: Integers) -> None:
    (starts, columns), (other_starts, others) = first, second
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            for other in range(other_starts[row], other_starts[row + 1]):
                both[columns[entry], others[other]] += 1


def tallies(mentions: csr_array, groups: Integers) -> tuple[Integers, csr_array]:
    """The records in each group, numbered from 0; and by concept and group, their mentions."""
    starts = np.arange(len(groups) + 1, dtype=np.int32)
    members = csr_array((np.ones(len(groups), bool), groups.astype(np.int32), starts)).T.tocsr()
    room = np.append(0, column_counts(mentions).cumsum()).astype(np.int32)
    counts, owners = np.zeros(mentions.nnz, np.int32), np.zeros(mentions.nnz, np.int32)
    _tally(rows_of(members), rows_of(mentions), room - 1, owners, counts)
    table = csr_array((counts, owners, room), (mentions.shape[1], members.shape[0]))
    table.eliminate_zeros()
    return np.diff(members.indptr), table


@kernel
def _tally(members: Rows, rows: Rows, places: Integers, owners: Integers, counts: Integers) -> None:
    (group_starts, records), (starts, concepts) = members, rows
    latest = np.full(len(places), -1)
    for group in range(len(group_starts) - 1):
        for member in range(group_starts[group], group_starts[group + 1]):
            record = records[member]
            for entry in range(starts[record], starts[record + 1]):
                concept = concepts[entry]
                places[concept] += latest[concept] != group
                latest[concept] = owners[places[concept]] = group
                counts[places[concept]] += 1


def pairs_of(matrix: csr_array) -> Pairs:
    """The cells that a matrix stores, in the order of its ``data``."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices


def values_at(matrix: csr_array, pairs: Pairs) -> NDArray[Any]:
    """SciPy would answer with a matrix if there were no pairs."""
    return matrix[pairs] if len(pairs[0]) else np.zeros(0, matrix.dtype)


def with_values(matrix: csr_array, values: NDArray[Any]) -> csr_array:
    """The same cells, with other values. Those that are zero are dropped."""
    changed = csr_array((values, matrix.indices, matrix.indptr), matrix.shape, copy=True)
    changed.eliminate_zeros()
    return changed


def mapped(function: Callable[[Floats], Floats], matrix: csr_array) -> csr_array:
    """``function`` of each stored value."""
    return with_values(matrix, function(matrix.data))
