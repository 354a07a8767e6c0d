"""simulate, learn, study, combine and diagnose.

A learner's peer fits an even sample of the targets on one thread. That time is scaled to all
targets and divided by the cores. Its records come already merged into patterns and folds.
"""

import pickle
import shutil
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

import hkgdb
from benchmarks.case import Bench, Case, Trial
from benchmarks.peer import Peer, python_peer
from benchmarks.peers.scikit_learn import weighted
from hkgdb import Graph, Records
from hkgdb.compute.parallel import cores
from hkgdb.models.catalogue import make_estimator
from hkgdb.models.causal_forest import CausalForest
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import LOG_GRID, fold_numbers, split
from hkgdb.models.support import supported
from hkgdb.storage.datasets import save_dataset
from hkgdb.storage.stores import fits_folder

SMALL = {"records": 5000, "diseases": 20, "symptoms": 40}
LARGE = {"records": 273_174, "diseases": 156, "symptoms": 491}
LINEAR = ("naive_bayes", "logistic", "causal_naive_bayes", "causal_logistic")
FOREST_SYMPTOMS = 8


def _shape(records: int, diseases: int, symptoms: int) -> str:
    return f"{records:,} records, {diseases} × {symptoms}"


def simulate(bench: Bench, large: bool) -> Trial:
    shape = LARGE if large else SMALL
    return Trial(_shape(**shape), hkgdb.simulate, [], {"dataset": "timed", **shape})


@cache
def _dataset(bench: Bench, large: bool) -> Records:
    name = "large" if large else "small"
    hkgdb.simulate(name, **(LARGE if large else SMALL))
    return supported(hkgdb.get_dataset(name))


def _learn(records: Records, model: str, *peers: Peer, **options: bool) -> Trial:
    shape = _shape(len(records), len(records.disease_names), len(records.symptom_names))
    chosen = {"dataset": records.provenance.name, "model": model, **options}
    return Trial(shape, hkgdb.learn, [], chosen, peers)


def _even_sample(count: int, size: int) -> np.ndarray:
    return np.unique(((np.arange(size) + 0.5) * count / size).astype(int))


def _sampling(
    name: str, function: str, targets: int, picks: np.ndarray, check: Any, **arguments: object
) -> Peer:
    scale = targets / len(picks) / cores()
    name = f"{name}, {len(picks)} of {targets} targets"
    return Peer(name, python_peer(function), arguments, check, scale)


def _pickled(bench: Bench, *values: object) -> Path:
    (path := bench.folder / "sample.pickle").write_bytes(pickle.dumps(values))
    return path


def noisy_or(bench: Bench, large: bool, in_full: bool = False) -> Trial:
    records = _dataset(bench, large)
    count = len(records.symptom_names)
    picks = _even_sample(count, 30)
    sample = _pickled(bench, records.diseases, [records.symptoms[:, [pick]] for pick in picks])

    def check(graph: Graph, theirs: dict[str, Any]) -> None:
        matrix = graph.edges.pivot(index="symptom", columns="disease", values="importance")
        names = [records.symptom_names[pick] for pick in picks]
        ours = matrix.reindex(index=names, columns=records.disease_names).fillna(0)
        assert_allclose(ours, theirs["importances"], atol=0.001)

    peers = (
        _sampling(name, "scipy_noisy_or.learn", count, picks, check, sample=sample, rescaled=flag)
        for name, flag in (("SciPy's L-BFGS-B", False), ("Rescaled", True))
    )
    if in_full:
        return _learn(records, "noisy_or", next(peers))
    return _learn(records, "noisy_or", *peers, scores_only=True)


def linear(model: str, bench: Bench, large: bool) -> Trial:
    records, causal = _dataset(bench, large), model.startswith("causal")
    inputs, targets = (records.diseases, records.symptoms)[:: 1 if causal else -1]
    picks = _even_sample(targets.shape[1], 3 if model.endswith("bayes") else 2)
    labels = targets[:, picks]

    def check(_graph: Graph, theirs: dict[str, Any]) -> None:
        """A graph does not keep the AUROCs, so these targets are fitted again."""
        ours = make_estimator(model).fit(*(inputs, labels)[:: 1 if causal else -1])
        assert_allclose(ours.cv_auroc_, theirs["aurocs"], atol=0.005)

    arguments = {"sample": _linear_sample(bench, inputs, labels), "model": model}
    peer = _sampling(
        "scikit-learn", "grid_search.linear", targets.shape[1], picks, check, **arguments
    )
    return _learn(records, model, peer, scores_only=True)


def _linear_sample(bench: Bench, inputs: csr_array, labels: csr_array) -> Path:
    folds, whole = split(inputs, labels, 3, 0), Patterns.of(inputs, labels)
    targets = [
        ([(weighted(f.training, t), weighted(f.held_out, t)) for f in folds], weighted(whole, t))
        for t in range(labels.shape[1])
    ]
    return _pickled(bench, LOG_GRID, whole.matrix.astype(float), whole.counts, targets)


def forest(bench: Bench, large: bool) -> Trial:
    records = _dataset(bench, large)
    symptoms = _even_sample(len(records.symptom_names), FOREST_SYMPTOMS)
    records = records.with_concepts(range(len(records.disease_names)), symptoms)
    save_dataset(records := replace(records, provenance=replace(records.provenance, name="few")))
    picks = _even_sample(FOREST_SYMPTOMS, 2)
    sample = _forest_sample(bench, records.diseases, records.symptoms[:, picks])
    name = "scikit-learn (results not compared), 2 trees"
    peer = _sampling(
        name, "grid_search.forest", len(symptoms), picks, lambda *_: None, sample=sample
    )
    return _learn(records, "causal_forest", peer, scores_only=True)


def _forest_sample(bench: Bench, inputs: csr_array, labels: csr_array) -> Path:
    ours, held_out = CausalForest(), fold_numbers(inputs.shape[0], 3, 0) == 0
    unseen = Patterns.of(inputs[held_out], labels[held_out]).matrix.astype(np.float32)
    everyone = Patterns.of(inputs, labels).matrix.astype(np.float32)
    # As in hkgdb, each tree predicts for its own sample of records, once per disease flipped.
    flipped = everyone[np.arange(ours.records_per_tree * inputs.shape[1]) % everyone.shape[0]]
    rows = inputs.astype(np.float32)
    return _pickled(bench, vars(ours), rows, held_out, unseen, flipped, labels.toarray().T)


def study(bench: Bench, large: bool) -> Trial:
    shape = {"records": 100_000, "diseases": 60, "symptoms": 150} if large else SMALL
    hkgdb.simulate("studied", **shape, patients=shape["records"] // 10)
    forget_fits = partial(shutil.rmtree, fits_folder("studied"), ignore_errors=True)
    options = {"dataset": "studied", "reference": "truth_studied", "out": bench.folder / "study"}
    options["model"] = ["noisy_or", "naive_bayes"]
    return Trial(f"{_shape(**shape)}, two models", hkgdb.study, [], options, before=forget_fits)


def diagnose(bench: Bench, large: bool) -> Trial:
    if not large:
        return Trial("2 symptoms", hkgdb.diagnose, [["fever", "cough"]], {"age": 70})
    case = (
        "70-year-old woman with fever, cough, chills, nausea, vomiting, headache, chest pain and "
        "shortness of breath. Denies rash or diarrhea."
    )
    return Trial("A case with 10 symptoms", hkgdb.diagnose, [case])


def combine(bench: Bench, large: bool) -> Trial:
    sources = ["us_visits" if large else "noisy_or_ed", "noisy_or_office"]
    edges = sum(len(hkgdb.get_graph(name).edges) for name in sources)
    return Trial(f"2 graphs, {edges:,} edges", hkgdb.combine, [sources], {"name": "timed"})


CASES = [
    Case("simulate", simulate, no_peer="hkgdb's own simulation"),
    Case("learn", partial(noisy_or, in_full=True), "with intervals"),
    Case("learn", noisy_or, "noisy_or"),
    *(Case("learn", partial(linear, model), model) for model in LINEAR),
    Case("learn", forest, "causal_forest"),
    Case("study", study, no_peer="its fits are those of `learn`"),
    Case("combine", combine, no_peer="no other tool pools such graphs"),
    Case("diagnose", diagnose, no_peer="a classifier gives other answers"),
]
