"""Quick work on long columns whose values repeat."""

from typing import TYPE_CHECKING

import numpy as np

from hkgdb.core.arrays import Booleans, Integers

if TYPE_CHECKING:
    import pandas as pd


def numbered(column: "pd.Series") -> tuple[Integers, "pd.Index"]:
    """Each row's place among the distinct values, or -1 if it is missing; and those values.

    A categorical is numbered already, though some of its values may be in no row.
    """
    if column.dtype == "category":
        return column.array.codes, column.array.categories
    return column.factorize()


def gathered(values: np.ndarray, places: Integers) -> np.ndarray:
    """``values[places]``, with no look at the places if all the values are the same."""
    if len(values) and (values == values[0]).all():
        return np.full(len(places), values[0])
    return values.take(places)


def run_starts(column: "pd.Series") -> Booleans:
    """False where a row repeats the one above it. Missing values are alike."""
    values, starts = column.array, np.ones(len(column), bool)
    starts[1:] = values[1:] != values[:-1]
    if (missing := values.isna()).any():
        starts[1:] &= ~(missing[1:] & missing[:-1])
    return starts
