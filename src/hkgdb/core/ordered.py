"""Runs and searches in sorted numbers, such as those of documents."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hkgdb.core.arrays import Booleans, Integers


def distinct(numbers: Integers) -> Integers:
    """``np.unique``, but quick where long stretches are in order already."""
    ordered = np.sort(numbers, kind="stable")
    return ordered[run_starts(ordered)]


def run_starts(ordered: Integers) -> Booleans:
    """Which numbers differ from the one before."""
    starts = np.empty(len(ordered), bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def runs(ordered: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Each distinct number, and how often it comes."""
    firsts = np.flatnonzero(run_starts(ordered))
    return ordered[firsts], np.diff(firsts, append=len(ordered)).astype(np.int32)


def among(ordered: Integers, numbers: Integers) -> tuple[Integers, Booleans]:
    """Where each number is in ``ordered``, and whether it is there at all."""
    at = np.searchsorted(ordered, numbers).clip(max=len(ordered) - 1)
    return at, ordered[at] == numbers if len(ordered) else np.zeros(len(numbers), bool)


def spans_between(firsts: Integers, ends: Integers) -> Integers:
    """The numbers from each first up to its end.

    >>> spans_between(np.array([7, 2]), np.array([9, 3])).tolist()
    [7, 8, 2]
    """
    sizes = ends - firsts
    return np.repeat(ends - sizes.cumsum(), sizes) + np.arange(sizes.sum())
