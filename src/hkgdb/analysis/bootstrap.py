"""Intervals from resampling diseases. Graphs of one scope share the resamples, so they pair up."""

import numpy as np

from hkgdb.analysis.comparison import Comparison
from hkgdb.core.arrays import Floats

RESAMPLES = 2_000


def resampled_diseases(diseases: int, seed: int) -> Floats:
    """How often each disease is drawn in each resample."""
    draws = np.random.default_rng(seed).multinomial(diseases, [1 / diseases] * diseases, RESAMPLES)
    return draws.astype(float)


def interval(name: str, estimate: float | Floats, resampled: Floats) -> dict[str, float]:
    """An estimate with its 95% percentile interval, as columns of a table."""
    low, high = np.percentile(resampled, [2.5, 97.5])
    return {name: float(estimate), f"{name}_low": float(low), f"{name}_high": float(high)}


def auprc_interval(comparison: Comparison, weights: Floats) -> dict[str, float]:
    return interval("auprc", comparison.auprc(), comparison.auprc(weights))


def paired_difference(one: Comparison, other: Comparison, weights: Floats) -> dict[str, float]:
    """How far ``one`` is above ``other`` in AUPRC."""
    resampled = one.auprc(weights) - other.auprc(weights)
    return interval("difference", one.auprc() - other.auprc(), resampled)
