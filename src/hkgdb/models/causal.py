"""The causal estimator over any scikit-learn classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import ParameterGrid
from sklearn.utils import get_tags

from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.progress import progress
from hkgdb.models.do_ratio import CausalEstimator, do_ratio
from hkgdb.models.estimator import Columns
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import best_settings, fold_numbers


@dataclass(eq=False)
class Causal(CausalEstimator):
    """Each symptom is predicted from the diseases by a clone of ``classifier``.

    classifier:
        Anything with ``fit`` and ``predict_proba``. An unset ``random_state`` gets ``seed``.
    grid:
        Values to try for its parameters, as for ``GridSearchCV``.

    Fitted: ``importances_``, and per symptom ``parameters_`` and ``cv_auroc_``.
    """

    name = "causal"
    chosen = ("parameters",)

    classifier: Any
    grid: Mapping[str, Sequence[Any]] | None = None
    folds: int = 3
    seed: int = 0

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        if not hasattr(self.classifier, "predict_proba"):
            raise InputError(
                f"{self.classifier!r} gives no probabilities. Wrap it in CalibratedClassifierCV."
            )
        seeds = {
            key: self.seed
            for key, value in self.classifier.get_params().items()
            if key.endswith("random_state") and value is None
        }
        grid = list(ParameterGrid(self.grid or {}))
        candidates = [clone(self.classifier).set_params(**seeds | setting) for setting in grid]
        folds = fold_numbers(inputs.shape[0], self.folds, self.seed)
        patterns = Patterns.of(inputs, symptoms)
        fit = partial(_fit_symptom, candidates, inputs, patterns, folds, self.n_diseases_)
        columns, fits = symptoms.T.tocsr(), []
        labels = (columns[[symptom]].toarray()[0] for symptom in range(columns.shape[0]))
        with progress(f"Fitting {self.name}", columns.shape[0]) as advance:
            for result in spread_tasks(fit, labels, processes=True):
                fits.append(result)
                advance(1)
        ratios, best, auroc = zip(*fits, strict=True)
        self.parameters_, self.cv_auroc_ = [grid[place] for place in best], np.array(auroc)
        return np.column_stack(ratios)

    def symptom_columns(self) -> Columns:
        return super().symptom_columns() | {
            "parameters": np.array(list(map(repr, self.parameters_)))
        }

    def settings(self) -> dict[str, Any]:
        return {"classifier": repr(self.classifier), "grid": repr(self.grid), "folds": self.folds}


def _fit_symptom(
    candidates: list[Any],
    inputs: csr_array,
    patterns: Patterns,
    folds: Integers,
    diseases: int,
    labels: Booleans,
) -> tuple[Floats, int, float]:
    """The do-ratios of the best candidate, its place and its AUROC."""
    if labels.min() == labels.max():
        return np.ones(diseases), 0, 0.5
    scores = [
        [[_auroc(candidate, inputs, labels, folds == fold) for candidate in candidates]]
        for fold in range(folds.max() + 1)
    ]
    (best,), (auroc,) = best_settings(np.array(scores))
    model = clone(candidates[best]).fit(_features(candidates[best], inputs), labels)

    def expected(disease: int, present: bool) -> float:
        rows = patterns.matrix.toarray()
        rows[:, disease] = present
        return patterns.counts @ model.predict_proba(_features(model, csr_array(rows)))[:, 1]

    on, off = (np.array([expected(d, state) for d in range(diseases)]) for state in (True, False))
    return do_ratio(on, off), best, auroc


def _auroc(candidate: Any, inputs: csr_array, labels: Booleans, held_out: Booleans) -> float:
    if any(part.min() == part.max() for part in (labels[held_out], labels[~held_out])):
        return np.nan
    model = clone(candidate).fit(_features(candidate, inputs[~held_out]), labels[~held_out])
    scores = model.predict_proba(_features(candidate, inputs[held_out]))[:, 1]
    return roc_auc_score(labels[held_out], scores)


def _features(classifier: Any, rows: csr_array) -> csr_array | Floats:
    numbers = rows.astype(float)
    return numbers if get_tags(classifier).input_tags.sparse else numbers.toarray()
