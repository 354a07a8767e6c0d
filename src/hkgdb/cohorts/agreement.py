"""Agreement between raters, beyond what chance would give."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def fleiss_kappa(ratings: ArrayLike) -> float:
    """Fleiss's (1971) kappa of a table with a row per item, a column per rater, any labels.

    A missing rating is None or NaN, and an item with fewer than two ratings is left out. Kappa is
    NaN if no item remains or all ratings are the same, since chance then agrees perfectly too.

    >>> round(fleiss_kappa([[1, 1], [0, 0], [1, 0], [1, None]]), 4)
    0.3333
    """
    cells = np.asarray(ratings, dtype=object)
    codes, labels = pd.factorize(cells.ravel())
    counts = (codes.reshape(cells.shape)[..., None] == np.arange(len(labels))).sum(axis=-2)
    counts = counts[counts.sum(axis=1) > 1]
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return math.nan
    raters = counts.sum(axis=1, keepdims=True)
    observed = (counts * (counts - 1) / (raters * (raters - 1))).sum(axis=1).mean()
    chance = ((counts / raters).mean(axis=0) ** 2).sum()
    return float((observed - chance) / (1 - chance))
