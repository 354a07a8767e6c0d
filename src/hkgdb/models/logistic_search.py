"""Logistic regressions whose penalty and strength are chosen for each target."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hkgdb.core.errors import InputError
from hkgdb.core.parallel import map_tasks
from hkgdb.core.progress import Advance, progress
from hkgdb.models.auroc import linear_aurocs
from hkgdb.models.estimator import Floats, Integers
from hkgdb.models.logistic_solver import Fit, null_fit, observed_counts, solve
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import Fold, best_settings, checked_grid, split

_TARGETS_PER_BLOCK = 128
_SEARCH_TOLERANCE = 1e-2  # In standard errors.
_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Regressions:
    """``weights`` has a column per target, with the intercept in row 0."""

    patterns: Patterns
    weights: Floats
    penalty: NDArray[np.str_]
    c: Floats
    cv_auroc: Floats


@dataclass
class _Path:
    """One block of targets in one fold, on its way from the strongest penalty to the weakest."""

    fold: Fold
    targets: Integers
    observed: Floats
    penalty: str
    fit: Fit

    def aurocs_at(self, c: float) -> list[float]:
        penalties = _penalties(np.full(len(self.targets), self.penalty), c)
        self.fit = solve(self.fold.training, self.observed, self.fit, *penalties, _SEARCH_TOLERANCE)
        return [
            linear_aurocs(weights[None, 1:], self.fold.held_out, target)[0]
            for target, weights in zip(self.targets, self.fit.weights.T, strict=True)
        ]


def tuned_regressions(
    inputs: csr_array,
    targets: csr_array,
    penalties: Sequence[str],
    cs: Sequence[float],
    folds: int,
    seed: int,
    label: str,
) -> Regressions:
    """Search the grid by cross-validation, then fit each target's best setting on all records."""
    if not len(penalties) or set(penalties) - {"l1", "l2"}:
        raise InputError(f"penalties is {penalties!r}. Give ['l1'], ['l2'] or both.")
    grid, count = np.sort(checked_grid("cs", cs)), targets.shape[1]
    blocks = np.split(np.arange(count), range(_TARGETS_PER_BLOCK, count, _TARGETS_PER_BLOCK))
    with progress(label, count * (folds * len(penalties) * len(grid) + 1)) as advance:
        scores = _search(split(inputs, targets, folds, seed), blocks, penalties, grid, advance)
        best, auroc = best_settings(scores)
        penalty, c = np.array(penalties)[best % len(penalties)], grid[best // len(penalties)]
        patterns = Patterns.of(inputs, targets)
        observed = observed_counts(patterns)

        def refit(block: Integers) -> Floats:
            start = null_fit(patterns, observed[:, block])
            chosen = _penalties(penalty[block], c[block])
            weights = solve(patterns, observed[:, block], start, *chosen, _TOLERANCE).weights
            advance(len(block))
            return weights

        return Regressions(patterns, np.hstack(list(map_tasks(refit, blocks))), penalty, c, auroc)


def _search(
    folds: list[Fold],
    blocks: list[Integers],
    penalties: Sequence[str],
    grid: Floats,
    advance: Advance,
) -> Floats:
    """AUROCs by fold, target and setting; the settings run through the penalties at each C."""
    paths, places = [], []
    for number, fold in enumerate(folds):
        observed = observed_counts(fold.training)
        for block, (kind, penalty) in product(blocks, enumerate(penalties)):
            counts = np.ascontiguousarray(observed[:, block])
            paths.append(_Path(fold, block, counts, penalty, null_fit(fold.training, counts)))
            places.append((number, block, kind))
    scores = np.empty((len(folds), blocks[-1][-1] + 1, len(grid), len(penalties)))
    for step, c in enumerate(grid):
        results = map_tasks(partial(_Path.aurocs_at, c=c), paths)
        for (number, block, kind), aurocs in zip(places, results, strict=True):
            scores[number, block, step, kind] = aurocs
            advance(len(block))
    return scores.reshape(*scores.shape[:2], -1)


def _penalties(kinds: NDArray[np.str_], c: Floats | float) -> tuple[Floats, Floats]:
    return (kinds == "l1") / c, (kinds == "l2") / c
