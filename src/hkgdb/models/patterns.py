"""Records repeat heavily, so the learners work on the distinct ones, with counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.arrays import Integers
from hkgdb.models.counting import Rows, rows_of, tallies


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct rows of a 0/1 matrix, and how often each occurs with each target.

    Rows are in order of length, which makes the branches of a loop over them predictable.

    matrix:
        Patterns by inputs.
    counts:
        The records of each pattern.
    positives:
        Targets by patterns: the records of the pattern that have the target.
    """

    matrix: csr_array
    counts: Integers
    positives: csr_array

    @classmethod
    def of(cls, inputs: csr_array, targets: csr_array) -> "Patterns":
        numbers = identical_rows(inputs)
        example = np.empty(numbers.max() + 1, dtype=np.intp)
        example[numbers] = np.arange(len(numbers))
        sizes = np.diff(inputs.indptr)[example]
        order = np.argsort(sizes.astype(np.min_scalar_type(sizes.max())), kind="stable")
        pattern = np.empty(len(order), dtype=np.int32)
        pattern[order] = np.arange(len(order))
        matrix = inputs[example[order]]
        matrix.sort_indices()
        return cls(matrix, *tallies(targets, pattern[numbers]))

    @property
    def rows(self) -> Rows:
        return rows_of(self.matrix)

    def cooccurrences(self) -> Integers:
        """By input and target, the records with both."""
        return (self.positives @ self.matrix).toarray().T

    def positives_of(self, target: int) -> tuple[Integers, Integers]:
        """The patterns that occur with a target, and how often each does."""
        span = slice(*self.positives.indptr[target : target + 2])
        return self.positives.indices[span], self.positives.data[span]


def identical_rows(matrix: csr_array) -> Integers:
    """A number for each row, counted from 0, that equal rows share.

    Rows are compared by a 64-bit sum of random keys. Among a million distinct rows, the chance
    that any two collide is 3e-8.
    """
    keys = np.random.default_rng(0).integers(2**64, size=matrix.shape[1], dtype=np.uint64)
    return pd.factorize(matrix @ keys)[0]
