"""Causal logistic regression: each symptom predicted from the diseases, scored by the do-ratio."""

from collections.abc import Sequence
from dataclasses import dataclass

from scipy.sparse import csr_array

from hkgdb.core.arrays import Floats
from hkgdb.models.do_ratio import CausalEstimator, linear_do_ratios
from hkgdb.models.logistic_search import tuned_regressions
from hkgdb.models.search import LOG_GRID


@dataclass(eq=False)
class CausalLogistic(CausalEstimator):
    """``cs`` are scikit-learn's C.

    Fitted: ``importances_``, and per symptom ``penalty_``, ``c_`` and ``cv_auroc_``.
    """

    name = "causal_logistic"
    chosen = ("penalty", "c")

    penalties: Sequence[str] = ("l1", "l2")
    cs: Sequence[float] = LOG_GRID
    folds: int = 3
    seed: int = 0

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        fit = tuned_regressions(
            inputs, symptoms, self.penalties, self.cs, self.folds, self.seed, f"Fitting {self.name}"
        )
        self.penalty_, self.c_, self.cv_auroc_ = fit.penalty, fit.c, fit.cv_auroc
        return linear_do_ratios(fit.patterns, fit.weights, self.n_diseases_)
