"""A model's targets as tasks, for the cores of this machine or the workers of a cluster.

Blocks follow from the data alone, so a result never depends on who works on it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.arrays import Integers
from hkgdb.core.progress import Advance

Result = TypeVar("Result")

_MOST_BLOCKS = 256
_LEAST_ENTRIES = 50_000
_DENSE_CELLS = 2_000_000


def even_blocks(count: int, size: int) -> list[slice]:
    """``size`` targets at a time."""
    return [slice(first, min(first + size, count)) for first in range(0, count, size)]


def dense_blocks(count: int, width: int) -> list[slice]:
    """As many rows at a time as make a small dense array of this ``width``."""
    return even_blocks(count, max(_DENSE_CELLS // width, 1))


def balanced_blocks(starts: Integers) -> list[slice]:
    """The rows of a sparse matrix, which start at ``starts``, in blocks of similar entries."""
    entries = max(starts[-1] // _MOST_BLOCKS, _LEAST_ENTRIES)
    firsts = np.unique(starts[:-1] // entries, return_index=True)[1].tolist()
    return [slice(*ends) for ends in pairwise([*firsts, len(starts) - 1])]


def each_target(
    function: Callable[[int], Result], count: int, per_task: int, advance: Advance
) -> Iterator[Result]:
    """``function`` of each target's number. Like any task, it must be pure."""
    for results in spread_tasks(partial(_each_in, function), even_blocks(count, per_task)):
        advance(len(results))
        yield from results


def _each_in(function: Callable[[int], Result], block: slice) -> list[Result]:
    return [function(target) for target in range(block.start, block.stop)]
