"""Causal naive Bayes: each symptom predicted from the diseases, scored by the do-ratio."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.arrays import Floats
from hkgdb.models.bernoulli import tuned_counts
from hkgdb.models.do_ratio import CausalEstimator, linear_do_ratios
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import LOG_GRID, checked_grid


@dataclass(eq=False)
class CausalNaiveBayes(CausalEstimator):
    """The ratio of a pair in fewer than ``min_cooccurrences`` records is at most 1: no effect.

    Smoothing alone would give a rare disease a high ratio for rare symptoms that it never had.

    Fitted: ``importances_``, and per symptom ``smoothing_`` and ``cv_auroc_``.
    """

    name = "causal_naive_bayes"
    chosen = ("smoothing",)

    smoothings: Sequence[float] = LOG_GRID
    folds: int = 3
    seed: int = 0
    min_cooccurrences: int = 1

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        grid = checked_grid("smoothings", self.smoothings)
        counts, self.smoothing_, self.cv_auroc_ = tuned_counts(
            inputs, symptoms, grid, self.folds, self.seed, f"Fitting {self.name}"
        )
        weights = counts.log_odds(self.smoothing_)
        ratios = linear_do_ratios(Patterns.of(inputs, symptoms), weights, self.n_diseases_)
        seen = counts.both[: self.n_diseases_] >= self.min_cooccurrences
        return np.where(seen, ratios, np.minimum(ratios, 1))
