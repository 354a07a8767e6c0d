"""The learners beside SciPy and scikit-learn, on simulated records of the paper's sizes.

    python -m benchmarks.models [MODEL ...] [--dense] [--sample N] [--every N]

hkgdb fits every target. The peer fits an even sample of the targets, in one single-threaded
process per core. Its processor time is scaled to all targets and divided by the cores, so it pays
nothing for start-up, for reducing the records to patterns, for idle cores or for a busy machine.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB
from threadpoolctl import threadpool_limits

from benchmarks import models_peers as peers
from benchmarks.timing import compare, seconds
from hkgdb.core.parallel import cores, map_tasks
from hkgdb.core.records import Records
from hkgdb.models.catalogue import make_estimator
from hkgdb.models.causal_forest import CausalForest
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import LOG_GRID, fold_numbers, split
from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import planted_importances, random_graph

LEARNERS = [
    "noisy_or",
    "naive_bayes",
    "logistic",
    "causal_naive_bayes",
    "causal_logistic",
    "causal_forest",
]

Run = tuple[float, Any]  # The peer's seconds for one target, and its result.


def visits() -> Records:
    """273,174 x 156 x 491, with medians of 1 disease and 2 symptoms."""
    return simulate_records(random_graph(), Population())


def patients() -> Records:
    """140,446 x 156 x 491, with means of 12 diseases and 29 symptoms."""
    truth = random_graph(symptoms_per_disease=2.9)
    return simulate_records(truth, Population(140_446, 140_446, diseases_per_record=12))


def noisy_or_peer(diseases: csr_array, labels: csr_array, scaled: bool) -> Run:
    causes = peers.with_leak(diseases)
    having, totals = causes[labels.nonzero()[0]], causes.sum(axis=0)
    start = time.process_time()
    _, loss = peers.noisy_or(having, totals, 1e-11, scaled)
    return time.process_time() - start, loss


def search_peer(
    candidates: list[Any], intervene: bool, inputs: csr_array, labels: csr_array
) -> Run:
    """The grid search, the final fit and, for a causal model, the do-ratios."""
    folds = [
        (peers.weighted(fold.training, 0), peers.weighted(fold.held_out, 0))
        for fold in split(inputs, labels, 3, 0)
    ]
    patterns = Patterns.of(inputs, labels)
    whole, rows = peers.weighted(patterns, 0), patterns.matrix.astype(float)
    start = time.process_time()
    scores = peers.cv_aurocs(candidates, folds)
    model, settings = candidates[scores.argmax()]
    peers.fitted(model.set_params(**settings), whole)
    if intervene:
        peers.linear_do_ratios(model, rows, patterns.counts)
    return time.process_time() - start, scores.max()


def forest_peer(inputs: csr_array, labels: csr_array) -> Run:
    """A sample of the work: one fold, three leaf sizes, two trees.

    Each forest is grown once, to full depth, and its seven shallower cuts are counted as free.
    Records cannot be merged here, because the bootstrap draws records.
    """
    ours, held_out = CausalForest(), fold_numbers(inputs.shape[0], 3, 0) == 0
    rows, y = inputs.astype(np.float32), labels.toarray()[:, 0]
    seen, unseen = rows[~held_out].tocsc(), Patterns.of(inputs[held_out], labels[held_out])
    everyone = Patterns.of(inputs, labels).matrix.astype(np.float32)
    forest = RandomForestClassifier(2, min_samples_leaf=ours.min_leaves[4], random_state=0)

    def search_step(leaf: int) -> None:
        forest.set_params(min_samples_leaf=leaf).fit(seen, y[~held_out])
        forest.predict_proba(unseen.matrix)

    steps = [_processor_seconds(search_step, leaf) for leaf in ours.min_leaves[1::3]]
    search = np.mean(steps) * len(ours.min_leaves) * ours.folds * ours.search_trees
    forest.set_params(min_samples_leaf=ours.min_leaves[4])
    refit = _processor_seconds(forest.fit, rows.tocsc(), y) * ours.trees
    # Like hkgdb, each tree predicts for its own sample of records, once per disease flipped.
    flipped = everyone[np.arange(ours.records_per_tree * inputs.shape[1]) % everyone.shape[0]]
    ratios = _processor_seconds(forest.predict_proba, flipped) * ours.trees
    return (search + refit + ratios) / forest.n_estimators, None


def _processor_seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def _logistic_grid(*penalties: str) -> list[Any]:
    quickest = {"l1": {}, "l2": {"solver": "newton-cholesky", "warm_start": True}}
    models = [peers.logistic(penalty, 1, **quickest[penalty]) for penalty in penalties]
    return [(model, {"C": c}) for model, c in product(models, LOG_GRID)]


def peers_of(model: str) -> dict[str, Callable[..., Run]]:
    smoothings = [(BernoulliNB(binarize=None), {"alpha": alpha}) for alpha in LOG_GRID]
    return {
        "noisy_or": {
            "L-BFGS-B": partial(noisy_or_peer, scaled=False),
            "L-BFGS-B, rescaled": partial(noisy_or_peer, scaled=True),
        },
        "naive_bayes": {"scikit-learn": partial(search_peer, smoothings, False)},
        "causal_naive_bayes": {"scikit-learn": partial(search_peer, smoothings, True)},
        "logistic": {"scikit-learn": partial(search_peer, _logistic_grid("l1"), False)},
        "causal_logistic": {"scikit-learn": partial(search_peer, _logistic_grid("l1", "l2"), True)},
        "causal_forest": {"scikit-learn": forest_peer},
    }[model]


def _on_one_thread(peer: Callable[..., Run], inputs: csr_array, labels: csr_array) -> Run:
    with threadpool_limits(1):
        return peer(inputs, labels)


def race(name: str, records: Records, sample: int) -> None:
    model, inputs, targets = make_estimator(name), records.diseases, records.symptoms
    model.fit(inputs[:200, :3], targets[:200, :3])  # Loads the compiled kernels.
    runs, fit = 5 if name == "noisy_or" else 1, partial(model.fit, inputs, targets)
    start, ours = time.process_time(), seconds(fit, runs)
    work = (time.process_time() - start) / runs
    print(f"{name}: {ours:.3g} s, {work:.3g} processor seconds", flush=True)
    if not sample:
        return
    if not model.takes_covariates:
        inputs, targets = targets, inputs
    count = targets.shape[1]
    picks = np.unique(((np.arange(sample) + 0.5) * count / sample).astype(int))
    for label, peer in peers_of(name).items():
        columns = (targets[:, [pick]] for pick in picks)
        fits = map_tasks(partial(_on_one_thread, peer, inputs), columns, processes=True)
        times, results = zip(*fits, strict=True)
        theirs = np.mean(times) * count / cores()
        compare(name, ours, f"{label} (from {len(picks)} of {count} targets)", theirs)
        print(f"  in processor time: {theirs * cores():.3g} s, {theirs * cores() / work:.1f}x")
        if name == "noisy_or":
            gaps = np.array(results) - [_loss(model, records, pick) for pick in picks]
            print(f"  hkgdb's log-likelihood less the peer's: {gaps.min():.1e} to {gaps.max():.1e}")
        elif results[0] is not None:
            print(
                f"  largest gap in best AUROC: {np.abs(model.cv_auroc_[picks] - results).max():.1e}"
            )


def _loss(model: Any, records: Records, symptom: int) -> float:
    having = records.symptoms[:, [symptom]].nonzero()[0]
    causes = peers.with_leak(records.diseases[having])
    totals = np.append(len(records), records.diseases.sum(axis=0))
    t = -np.log1p(-np.append(model.leaks_[symptom], model.importances_[:, symptom]))
    return peers.noisy_or_loss(t, causes, totals - causes.sum(axis=0))[0]


def recovery() -> None:
    """Without age effects, noisy-OR is the true model."""
    truth = random_graph()
    records = simulate_records(truth, Population(age_effect=0))
    planted = planted_importances(truth)
    errors = np.abs(
        make_estimator("noisy_or").fit(records.diseases, records.symptoms).importances_ - planted
    )
    print(
        f"  error on planted edges: {errors[planted > 0].mean():.4f}, at most {errors.max():.3f}; "
        f"on other pairs: {errors[planted == 0].mean():.5f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=LEARNERS)
    parser.add_argument("--dense", action="store_true", help="patient-level records")
    parser.add_argument("--sample", type=int, default=8, help="the peer's targets; 0 for no peer")
    parser.add_argument("--every", type=int, default=1, help="keep only every Nth symptom")
    options = parser.parse_args()
    records = patients() if options.dense else visits()
    records = records.with_concepts(range(156), range(options.every // 2, 491, options.every))
    for name in options.models:
        race(name, records, options.sample)
        if name == "noisy_or" and not options.dense:
            recovery()


if __name__ == "__main__":
    main()
