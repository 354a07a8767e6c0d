"""Logistic regression: each disease predicted from the symptoms, with an L1 penalty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.arrays import Floats
from hkgdb.core.provenance import Score
from hkgdb.models.estimator import Estimator
from hkgdb.models.logistic_search import tuned_regressions
from hkgdb.models.search import LOG_GRID


@dataclass(eq=False)
class Logistic(Estimator):
    """Importance is the symptom's weight where that is positive. ``cs`` are scikit-learn's C.

    Fitted: ``importances_``, and per disease ``c_`` and ``cv_auroc_``.
    """

    name = "logistic"
    importance = "the symptom's weight in the log-odds of the disease"
    score = Score("weight")
    predicts = "disease"
    chosen = ("c",)

    cs: Sequence[float] = LOG_GRID
    min_cooccurrences: int = 5
    folds: int = 3
    seed: int = 0

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        fit = tuned_regressions(
            symptoms, inputs, ["l1"], self.cs, self.folds, self.seed, f"Fitting {self.name}"
        )
        self.c_, self.cv_auroc_ = fit.c, fit.cv_auroc
        kept = fit.patterns.cooccurrences() >= self.min_cooccurrences
        return np.where(kept, np.maximum(fit.weights[1:], 0), 0).T
