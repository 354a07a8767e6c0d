"""Causal random forest: each symptom predicted from the diseases, scored by the do-ratio."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.progress import progress
from hkgdb.models.auroc import aurocs
from hkgdb.models.do_ratio import CausalEstimator, do_ratio
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import Fold, best_settings, checked_grid, split
from hkgdb.models.tasks import each_target
from hkgdb.models.tree import Tree, add_interventions, add_predictions, empty_tree
from hkgdb.models.tree_growth import bootstrap, grow, poisson_table


@dataclass(eq=False)
class CausalForest(CausalEstimator):
    """A forest per symptom, with its depth and leaf size chosen from the grid.

    trees, search_trees:
        The size of the final forest, and of each forest in the search.
    records_per_tree:
        Each tree contributes to the do-ratio on its own even sample of this many records.
        With None, on all of them.

    Fitted: ``importances_``, and per symptom ``max_depth_``, ``min_leaf_`` and ``cv_auroc_``.
    """

    name = "causal_forest"
    chosen = ("max_depth", "min_leaf")

    max_depths: Sequence[int] = (2, 5, 12, 29, 71, 172, 420, 1024)
    min_leaves: Sequence[int] = (10, 15, 24, 36, 55, 85, 130, 200)
    trees: int = 100
    search_trees: int = 10
    records_per_tree: int | None = 1000
    folds: int = 3
    seed: int = 0

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        if min(self.trees, self.search_trees) < 1 or self._sample_size(1) < 1:
            raise InputError("Give 1 or more trees, search_trees and records_per_tree.")
        # In this order, a tie goes to the simplest forest.
        depths = np.unique(np.ceil(checked_grid("max_depths", self.max_depths))).astype(np.int64)
        leaves = np.unique(np.ceil(checked_grid("min_leaves", self.min_leaves)))[::-1].astype(int)
        count = symptoms.shape[1]
        with progress(f"Fitting {self.name}", count * (self.folds + 1)) as advance:
            scores = []
            for number, fold in enumerate(split(inputs, symptoms, self.folds, self.seed)):
                search = partial(self._aurocs, fold, number, depths=depths, leaves=leaves.tolist())
                scores.append(list(each_target(search, count, 1, advance)))
            best, self.cv_auroc_ = best_settings(np.reshape(scores, (self.folds, count, -1)))
            self.min_leaf_ = leaves[best // len(depths)]
            self.max_depth_ = depths[best % len(depths)]
            refit = partial(self._do_ratios, Patterns.of(inputs, symptoms))
            return np.column_stack(list(each_target(refit, count, 1, advance)))

    def _aurocs(
        self, fold: Fold, number: int, symptom: int, depths: Integers, leaves: list[int]
    ) -> Floats:
        """By leaf size and depth. One deep tree, cut at each depth, stands for all of them."""
        random = np.random.default_rng([self.seed, symptom, number])
        scores = np.zeros((len(leaves), len(fold.held_out.counts), len(depths)), np.float32)
        deepest = np.zeros(len(leaves), int)
        for place, tree, depth in _trees(
            fold.training, symptom, self.search_trees, depths, leaves, random
        ):
            add_predictions(tree, *fold.held_out.rows, scores[place])
            deepest[place] = max(deepest[place], depth)
        results = []
        for forest, depth in zip(scores, deepest, strict=True):
            distinct = forest[:, : np.searchsorted(depths, depth) + 1].T.astype(float, order="C")
            scored = aurocs(distinct, fold.held_out, symptom)
            results.append(scored[np.minimum(np.arange(len(depths)), len(scored) - 1)])
        return np.array(results)

    def _do_ratios(self, patterns: Patterns, symptom: int) -> Floats:
        random = np.random.default_rng([self.seed, symptom, self.folds])
        depth, leaf = self.max_depth_[[symptom]], int(self.min_leaf_[symptom])
        ends = np.cumsum(patterns.counts)
        size = self._sample_size(ends[-1])
        on, off = np.zeros((2, patterns.matrix.shape[1]))
        for _, tree, _ in _trees(patterns, symptom, self.trees, depth, [leaf], random):
            records = ((np.arange(size) + random.random()) * (ends[-1] / size)).astype(int)
            sample = np.searchsorted(ends[:-1], records, side="right")
            add_interventions(tree, *patterns.rows, np.bincount(sample), on, off)
        scale = ends[-1] / size / self.trees
        return do_ratio(on * scale, off * scale)[: self.n_diseases_]

    def _sample_size(self, records: int) -> int:
        return records if self.records_per_tree is None else min(records, self.records_per_tree)


def _trees(
    patterns: Patterns,
    symptom: int,
    trees: int,
    depths: Integers,
    leaves: list[int],
    random: np.random.Generator,
) -> Iterator[tuple[int, Tree, int]]:
    """On each bootstrap sample a tree per leaf size: that size's place, the tree and its depth."""
    counts, (rows, hits) = patterns.counts, patterns.positives_of(symptom)
    positives = np.zeros_like(counts)
    positives[rows] = hits
    most_leaves = min(len(counts), counts.sum() // min(leaves) + 1)
    tree = empty_tree(most_leaves, patterns.matrix.shape[1], len(depths))
    state, table = random.integers(2**64, size=1, dtype=np.uint64), poisson_table()
    tallies = np.empty((len(counts), 2), np.int64)
    for _ in range(trees):
        bootstrap(counts, positives, table, state, tallies)
        for place, leaf in enumerate(leaves):
            yield place, tree, grow(tree, (*patterns.rows, tallies), leaf, depths, state)
