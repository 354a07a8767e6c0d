"""Intervals from resampling diseases. Graphs of one scope share the resamples, so they pair up."""

from typing import NamedTuple

import numpy as np

from hkgdb.analysis.comparison import Comparison
from hkgdb.core.arrays import Floats

RESAMPLES = 2_000


def resampled_diseases(diseases: int, seed: int) -> Floats:
    """How often each disease is drawn in each resample."""
    draws = np.random.default_rng(seed).multinomial(diseases, [1 / diseases] * diseases, RESAMPLES)
    return draws.astype(float)


class Auprc(NamedTuple):
    """A graph's AUPRC, or a difference of two: as measured, and in each resample."""

    estimate: float
    resampled: Floats

    @classmethod
    def of(cls, comparison: Comparison, resamples: Floats) -> "Auprc":
        return cls(float(comparison.auprc()), comparison.auprc(resamples))

    def less(self, other: "Auprc") -> "Auprc":
        return Auprc(self.estimate - other.estimate, self.resampled - other.resampled)

    def columns(self, name: str) -> dict[str, float]:
        """The estimate with its 95% percentile interval, for a table."""
        low, high = np.percentile(self.resampled, [2.5, 97.5])
        return {name: self.estimate, f"{name}_low": float(low), f"{name}_high": float(high)}
