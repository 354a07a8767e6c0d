"""pooled_noisy_or against noisy_or on NHAMCS: python -m benchmarks.pooled

The settings were chosen on the diseases whose name has an even SHA-256 first byte. The other
half is for reporting only.
"""

import hashlib
from functools import partial

import numpy as np
from scipy.special import xlog1py, xlogy

import hkgdb
from benchmarks.inputs.public import reference, visits
from benchmarks.timing import fastest
from benchmarks.workspace import new_workspace
from hkgdb.analysis.comparison import compare, resampled_diseases
from hkgdb.core.graph import Graph
from hkgdb.core.records import Records
from hkgdb.models.filters import Filters
from hkgdb.models.learning import learn_graph
from hkgdb.models.noisy_or import NoisyOr
from hkgdb.models.pooled_noisy_or import PooledNoisyOr
from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import random_graph
from hkgdb.vocabulary.current import packaged_vocabulary

STEPS = ("frequency_share", "pooling", "prior_records", "crowding")


def is_tuning(disease: str) -> bool:
    return hashlib.sha256(disease.encode()).digest()[0] % 2 == 0


def scores(graph: Graph, references: dict[str, Graph], tuning: bool) -> np.ndarray:
    """By reference: the AUPRC of one half of the diseases, then that of each resample."""
    half = [name for name in graph.diseases["name"] if is_tuning(name) == tuning]
    weights = np.vstack([np.ones(len(half)), resampled_diseases(len(half), 0)])
    comparisons = [compare(graph, known) for known in references.values()]
    return np.array([c.auprc(weights @ np.equal.outer(half, c.diseases)) for c in comparisons])


def report(label: str, plain: np.ndarray, pooled: np.ndarray) -> None:
    gain = pooled / plain - 1
    low, high = np.percentile(gain[1:], [2.5, 97.5])
    print(f"{label}: {plain[0]:.3f} to {pooled[0]:.3f}, {gain[0]:+.1%} ({low:+.1%} to {high:+.1%})")


def held_out_likelihood(records: Records) -> None:
    """Per record of 2020-2021, fitted on the years before, with noisy-OR's leaks for all."""
    early = (records.details["date"].dt.year < 2020).to_numpy()
    train, test = records.take(early), records.take(~early)
    leaks, present = NoisyOr().fit(train.diseases, train.symptoms).leaks_, test.symptoms.toarray()
    for model in (NoisyOr(), PooledNoisyOr(prior_records=0, crowding=0), PooledNoisyOr()):
        hazards = -np.log1p(-model.fit(train.diseases, train.symptoms).importances_.clip(0, 0.999))
        chance = (1 - (1 - leaks) * np.exp(-(test.diseases @ hazards))).clip(1 / len(train))
        likelihood = (xlogy(present, chance) + xlog1py(~present, -chance)).sum() / len(test)
        print(f"held-out log-likelihood, {model}: {likelihood:.4f}")


def main() -> None:
    records = Filters().rolled_up(visits(), packaged_vocabulary()).records
    references = {
        "Columbia": reference("columbia.tsv"),
        "Disease Ontology": reference("doid_disease_symptom.tsv"),
        "starter": hkgdb.get_graph("starter"),
    }
    plain, pooled = learn_graph(records), learn_graph(records, "pooled_noisy_or")
    for half, tuning in (("tuning half", True), ("reporting half", False)):
        before, after = (scores(graph, references, tuning) for graph in (plain, pooled))
        for name, *pair in zip(references, before, after, strict=True):
            report(f"{half}, {name}", *pair)
        report(f"{half}, mean", before.mean(axis=0), after.mean(axis=0))
    for step in STEPS:
        without = learn_graph(records, PooledNoisyOr(**{step: 0}))
        means = (scores(graph, references, True).mean(axis=0) for graph in (plain, without))
        report(f"tuning half, mean without {step}", *means)
    held_out_likelihood(records)
    truth = random_graph()
    simulated = simulate_records(truth, Population(records=len(records), unrecorded=0.2))
    for model in (NoisyOr(), PooledNoisyOr()):
        auprc = compare(learn_graph(simulated, model), truth).auprc()
        took = fastest(partial(model.fit, records.diseases, records.symptoms)).seconds
        print(f"{model.name}: AUPRC {auprc:.3f} on simulated records; {took:.3f} s on NHAMCS")


if __name__ == "__main__":
    with new_workspace():
        main()
