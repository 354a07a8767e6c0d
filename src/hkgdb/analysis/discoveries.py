"""What counts as a finding: the level of intervals, and control of the false discovery rate."""

import math
from statistics import NormalDist

import numpy as np

from hkgdb.core.arrays import Floats

LEVEL = 0.95  # Of confidence intervals.

# When two concepts count as associated.
FALSE_DISCOVERY_RATE = 0.05
MIN_COOCCURRENCES = 11  # The normal approximation needs some, and fewer could not be shown.


def critical_z(choices: int = 1) -> float:
    """Half an interval's width in standard errors, if it is the best of so many ``choices``."""
    return -NormalDist().inv_cdf((1 - LEVEL) / 2 / choices)


def normal_p_values(z: Floats) -> Floats:
    """The standard normal's tail above each ``z``, without the time that SciPy takes to import."""
    return np.fromiter(map(math.erfc, (z / math.sqrt(2)).tolist()), float, len(z)) / 2


def q_values(p_values: Floats, tests: int) -> Floats:
    """Benjamini and Hochberg's adjustment. The ``tests`` beyond those given have a p-value of 1."""
    order = np.argsort(p_values)
    scaled = p_values[order] * tests / np.arange(1, len(order) + 1)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(adjusted, 1)
