"""Fits on patient-level records, and noisy-OR's recovery of a known graph, both simulated.

    python -m benchmarks.models [MODEL ...]

The forest is fitted for every 128th symptom, and its time is scaled to all.
"""

import sys
from functools import partial

import numpy as np

from benchmarks.timing import fastest
from hkgdb.core.records import Records
from hkgdb.models.catalogue import make_estimator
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
FOREST_SYMPTOMS = slice(64, None, 128)


def patients() -> Records:
    """140,446 x 156 x 491, with means of 12 diseases and 29 symptoms."""
    truth = random_graph(symptoms_per_disease=2.9)
    return simulate_records(truth, Population(140_446, 140_446, diseases_per_record=12))


def fit_seconds(name: str, records: Records) -> float:
    model, diseases, symptoms = make_estimator(name), records.diseases, records.symptoms
    model.fit(diseases[:200, :3], symptoms[:200, :3])  # Loads the compiled kernels.
    sample = symptoms[:, FOREST_SYMPTOMS] if name == "causal_forest" else symptoms
    seconds = fastest(partial(model.fit, diseases, sample)).seconds
    return seconds * symptoms.shape[1] / sample.shape[1]


def recovery() -> None:
    """Without age effects, noisy-OR is the true model."""
    truth = random_graph()
    records = simulate_records(truth, Population(age_effect=0))
    planted = planted_importances(truth)
    errors = np.abs(
        make_estimator("noisy_or").fit(records.diseases, records.symptoms).importances_ - planted
    )
    print(
        f"Error on planted edges: {errors[planted > 0].mean():.4f}, at most {errors.max():.3f}; "
        f"on other pairs: {errors[planted == 0].mean():.5f}"
    )


def main(names: list[str]) -> None:
    records = patients()
    for name in names:
        print(f"{name}: {fit_seconds(name, records):.3g} s", flush=True)
    recovery()


if __name__ == "__main__":
    main(sys.argv[1:] or LEARNERS)
