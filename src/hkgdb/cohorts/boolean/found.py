"""What a criterion finds, and how that is told to the user."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hkgdb.core.arrays import Integers
from hkgdb.core.ordered import distinct, runs

_MOST_NAMED = 3
_FEW = 100  # Python is quicker than NumPy for these, as for each of many codes joined by OR.


class Found(NamedTuple):
    """The ascending numbers of ``documents``, and the patients of each thing that ``matched``.

    ``unknown`` says why the criterion looks like a slip, if it does.
    """

    documents: Integers
    reading: str = ""
    unknown: str | None = None
    matched: Mapping[str, int] = {}


def patient_counts(
    labels: Integers, patients: Integers, names: Sequence[str] | Mapping[int, str]
) -> dict[str, int]:
    """How many patients each label has, by its name, the most first."""
    if 0 < len(labels) < _FEW and len(set(labels.tolist())) == 1:
        return {names[labels.item(0)]: len(set(patients.tolist()))}
    found = distinct(labels.astype(np.int64) << 32 | patients) >> 32
    numbers, counts = runs(found)
    order = np.argsort(-counts, kind="stable")
    return {
        names[n]: count
        for n, count in zip(numbers[order].tolist(), counts[order].tolist(), strict=True)
    }


def tally(counts: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The sum for each name that has any, the most first."""
    sums = Counter[str]()
    for name, count in counts:
        sums[name] += count
    return dict((+sums).most_common())


def counted(counts: Mapping[str, int]) -> str:
    """The first few with their counts.

    >>> counted({"a": 1200, "b": 2, "c": 1, "d": 1})
    'a (1,200), b (2), c (1) and 1 more'
    """
    named = [f"{name} ({count:,})" for name, count in list(counts.items())[:_MOST_NAMED]]
    more = len(counts) - _MOST_NAMED
    return ", ".join(named) + (f" and {more:,} more" if more > 0 else "")
