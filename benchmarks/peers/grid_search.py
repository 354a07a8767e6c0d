"""The other learners' whole work in scikit-learn, on one thread, for a sample of the targets."""

import pickle
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB
from threadpoolctl import threadpool_limits

from benchmarks.peers.scikit_learn import Weighted, cv_aurocs, fitted, linear_do_ratios, logistic
from benchmarks.timing import timed

QUICKEST = {"l1": {}, "l2": {"solver": "newton-cholesky", "warm_start": True}}
SAMPLED_TREES = 2


def linear(sample: str, model: str) -> dict[str, Any]:
    """The search, the final fit and, for a causal model, the do-ratios. Gives the best AUROCs."""
    grid, rows, counts, targets = pickle.loads(Path(sample).read_bytes())

    def learn(folds: list[tuple[Weighted, Weighted]], whole: Weighted) -> float:
        candidates = _candidates(model, grid)
        scores = cv_aurocs(candidates, folds)
        best, settings = candidates[scores.argmax()]
        fitted(best.set_params(**settings), whole)
        if model.startswith("causal"):
            linear_do_ratios(best, rows, counts)
        return scores.max()

    with threadpool_limits(1):
        seconds, aurocs = timed(lambda: [learn(*target) for target in targets])
    return {"sampled_seconds": seconds, "aurocs": aurocs}


def _candidates(model: str, grid: list[float]) -> list[Any]:
    if model.endswith("naive_bayes"):
        return [(BernoulliNB(binarize=None), {"alpha": alpha}) for alpha in grid]
    penalties = ("l1", "l2") if model.startswith("causal") else ("l1",)
    models = [logistic(penalty, 1, **QUICKEST[penalty]) for penalty in penalties]
    return [(one, {"C": c}) for one, c in product(models, grid)]


def forest(sample: str) -> dict[str, Any]:
    """A sample of each target's work too, scaled up here: one fold, three leaf sizes, two trees.

    Each forest is grown once, to full depth, and its shallower cuts are counted as free. Records
    cannot be merged into patterns for a fit, because the bootstrap draws records.
    """
    settings, rows, held_out, unseen, flipped, targets = pickle.loads(Path(sample).read_bytes())
    seen, leaves = rows[~held_out].tocsc(), settings["min_leaves"]

    def steps(y: np.ndarray) -> tuple[float, float]:
        searches = [_grown(seen, y[~held_out], leaf, unseen) for leaf in leaves[1::3]]
        final = _grown(rows.tocsc(), y, leaves[4], flipped)
        search = np.mean(searches) * len(leaves) * settings["folds"] * settings["search_trees"]
        return sum(searches) + final, (search + final * settings["trees"]) / SAMPLED_TREES

    spent, whole = np.sum([steps(y) for y in targets], axis=0)
    return {"sampled_seconds": spent, "whole_seconds": whole}


def _grown(rows: csr_array, y: np.ndarray, leaf: int, asked: csr_array) -> float:
    """The seconds to grow a forest and predict with it."""
    model = RandomForestClassifier(SAMPLED_TREES, min_samples_leaf=leaf, random_state=0)
    return timed(lambda: model.fit(rows, y).predict_proba(asked)).seconds
