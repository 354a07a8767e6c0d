"""The sums over all records that each step of logistic regression needs."""

import numpy as np

from hkgdb.compute.kernels import kernel
from hkgdb.compute.vectors import filled, load, minus, over, plus, store, times, zeros
from hkgdb.core.arrays import Floats, Integers
from hkgdb.models.counting import Rows
from hkgdb.models.patterns import Patterns

VECTOR_WIDTH = 16
_PER_ELEMENT = (0,) * VECTOR_WIDTH
_ROWS_PER_SUM = 1024  # Sums in single precision move to double before their rounding errors grow.


def moments(patterns: Patterns, weights: Floats) -> tuple[Floats, Floats]:
    """By input and target: the records expected to have both, and the variance of that number.

    Row 0 is for the intercept. The odds against a target are a product of factors exp(-w), so no
    pattern needs an exp. The kernel multiplies their fourth roots: single precision would not
    hold log-odds beyond 88, which whole patient histories reach.
    """
    inputs, targets = weights.shape
    groups = -(-targets // VECTOR_WIDTH)
    roots = np.zeros((inputs, groups * VECTOR_WIDTH), np.float32)
    roots[:, :targets] = np.exp(-weights / 4)
    factors = _aligned_zeros(groups * inputs).reshape(groups, -1)
    by_group = roots.reshape(inputs, groups, VECTOR_WIDTH).swapaxes(0, 1)
    factors[:] = by_group.reshape(groups, -1)
    sums = np.zeros((groups, inputs * 2 * VECTOR_WIDTH))
    _add_moments(patterns.rows, patterns.counts, factors, _aligned_zeros(2 * inputs), sums)
    both = sums.reshape(groups, inputs, 2, -1).transpose(2, 1, 0, 3).reshape(2, inputs, -1)
    return both[0, :, :targets], both[1, :, :targets]


def _aligned_zeros(vectors: int) -> Floats:
    """Zeros that start on a cache line. Vectors that straddle two lines take 40% longer."""
    room = np.zeros((vectors + 1) * VECTOR_WIDTH, np.float32)
    first = -room.ctypes.data // room.itemsize % VECTOR_WIDTH
    return room[first : first + vectors * VECTOR_WIDTH]


@kernel
def _add_moments(
    rows: Rows, counts: Integers, factors: Floats, partial: Floats, sums: Floats
) -> None:
    """For each group of targets, ``factors`` has a vector per input and ``sums`` has two."""
    starts, inputs = rows
    one = filled(1, zeros(partial, _PER_ELEMENT))
    for group in range(len(factors)):
        roots = factors[group]
        for row in range(len(counts)):
            root = load(roots, 0, one)
            for entry in range(starts[row], starts[row + 1]):
                root = times(root, load(roots, inputs[entry] + 1, one))
            square = times(root, root)
            p = over(one, plus(one, times(square, square)))
            mean = times(filled(counts[row], one), p)
            variance = times(mean, minus(one, p))
            store(partial, 0, plus(load(partial, 0, one), mean))
            store(partial, 1, plus(load(partial, 1, one), variance))
            for entry in range(starts[row], starts[row + 1]):
                place = 2 * inputs[entry] + 2
                store(partial, place, plus(load(partial, place, one), mean))
                store(partial, place + 1, plus(load(partial, place + 1, one), variance))
            if row % _ROWS_PER_SUM == 0 or row == len(counts) - 1:
                for cell in range(len(partial)):
                    sums[group, cell] += partial[cell]
                    partial[cell] = 0
