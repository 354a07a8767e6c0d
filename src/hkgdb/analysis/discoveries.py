"""What counts as a finding: the level of intervals, and control of the false discovery rate."""

import numpy as np

from hkgdb.core.arrays import Floats

LEVEL = 0.95  # Of confidence intervals.

# When two concepts count as associated.
FALSE_DISCOVERY_RATE = 0.05
MIN_COOCCURRENCES = 11  # The normal approximation needs some, and fewer could not be shown.


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, over all the tests in an array of any shape."""
    order = np.argsort(p_values, axis=None)
    scaled = p_values.flat[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.empty(p_values.shape)
    adjusted.flat[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted
