"""Control of the false discovery rate."""

import numpy as np

from hkgdb.models.estimator import Floats


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, over all the tests in an array of any shape."""
    order = np.argsort(p_values, axis=None)
    scaled = p_values.flat[order] * len(order) / np.arange(1, len(order) + 1)
    adjusted = np.empty(p_values.shape)
    adjusted.flat[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted
