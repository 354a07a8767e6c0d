"""Naive Bayes: each disease predicted from the symptoms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.arrays import Floats
from hkgdb.core.provenance import Score
from hkgdb.models.bernoulli import tuned_counts
from hkgdb.models.estimator import Estimator
from hkgdb.models.search import LOG_GRID, checked_grid


@dataclass(eq=False)
class NaiveBayes(Estimator):
    """Importance is log P(s | d) - log P(s | not d), which is negative where d makes s rarer.

    Fitted: ``importances_``, and per disease ``smoothing_`` and ``cv_auroc_``.
    """

    name = "naive_bayes"
    importance = "log P(symptom | disease) - log P(symptom | no disease) (0: no association)"
    score = Score("log ratio", spells_counts=True)
    predicts = "disease"
    chosen = ("smoothing",)

    smoothings: Sequence[float] = LOG_GRID
    min_cooccurrences: int = 5
    folds: int = 3
    seed: int = 0

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        grid = checked_grid("smoothings", self.smoothings)
        counts, self.smoothing_, self.cv_auroc_ = tuned_counts(
            symptoms, inputs, grid, self.folds, self.seed, f"Fitting {self.name}"
        )
        given, given_not = counts.likelihoods(self.smoothing_)
        # A disease in every record leaves nothing to compare with.
        kept = (counts.both >= self.min_cooccurrences) & (counts.targets < counts.records)
        return np.where(kept, np.log(given / given_not), 0).T
