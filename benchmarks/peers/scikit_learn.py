"""Plain scikit-learn versions of the learners, for one target each.

The tests use them as oracles, and the benchmarks as peers. Patterns with weights stand in for
records wherever the library then gives the same result.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import sklearn
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

if TYPE_CHECKING:
    from hkgdb.models.patterns import Patterns

Weighted = tuple[csr_array, np.ndarray, np.ndarray]


def weighted(patterns: "Patterns", target: int) -> Weighted:
    """Each pattern once per class that it occurs with: inputs, labels and weights."""
    positives = patterns.positives[[target]].toarray()[0]
    weights = np.append(positives, patterns.counts - positives).astype(float)
    labels = np.arange(len(weights)) < len(positives)
    rows = csr_array(vstack([patterns.matrix] * 2, format="csr", dtype=float))
    return rows[weights > 0], labels[weights > 0], weights[weights > 0]


def logistic(penalty: str, c: float, **options: Any) -> LogisticRegression:
    """With an intercept that is free or, in liblinear, as good as free."""
    newer = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 8)
    kind = {"l1_ratio": float(penalty == "l1")} if newer else {"penalty": penalty}
    if penalty == "l1":
        options = {"solver": "liblinear", "intercept_scaling": 100, "random_state": 0} | options
    return LogisticRegression(C=c, **kind, **options)


def fitted(model: Any, training: Weighted) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return model.fit(training[0], training[1], sample_weight=training[2])


def auroc(model: Any, held_out: Weighted) -> float:
    inputs, labels, weights = held_out
    return roc_auc_score(labels, model.predict_proba(inputs)[:, 1], sample_weight=weights)


def cv_aurocs(candidates: Sequence[Any], folds: Sequence[tuple[Weighted, Weighted]]) -> np.ndarray:
    """The mean AUROC of each (model, settings). A model that comes again can start warm."""
    scores = [
        [auroc(fitted(model.set_params(**chosen), seen), unseen) for model, chosen in candidates]
        for seen, unseen in folds
    ]
    return np.mean(scores, axis=0)


def linear_do_ratios(model: Any, rows: csr_array, counts: np.ndarray) -> np.ndarray:
    """The quick way for a model with linear log-odds: shift them, and do not predict again."""
    probes = model.predict_log_proba(np.eye(rows.shape[1] + 1, rows.shape[1])) @ [-1, 1]
    weights, columns = probes[:-1] - probes[-1], rows.tocsc()
    against, ratios = np.exp(-probes[-1] - rows @ weights), []
    for disease, factor in enumerate(np.exp(-weights)):
        off = against.copy()
        off[columns.indices[columns.indptr[disease] : columns.indptr[disease + 1]]] /= factor
        ratios.append(counts @ (1 / (1 + off * factor)) / (counts @ (1 / (1 + off))))
    return np.array(ratios)


def do_ratios(
    predict: Callable[[np.ndarray], np.ndarray],
    rows: np.ndarray,
    diseases: Sequence[int],
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """By the definition: set the disease in every row, and predict."""

    def mean(disease: int, present: int) -> float:
        column = rows[:, disease].copy()
        rows[:, disease] = present
        probabilities = predict(rows)[:, 1]
        rows[:, disease] = column
        return np.average(probabilities, weights=weights)

    return np.array([mean(disease, 1) / mean(disease, 0) for disease in diseases])
