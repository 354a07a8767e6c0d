"""Coverage and false discoveries on simulated records: python -m benchmarks.uncertainty"""

import numpy as np

import hkgdb
from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import random_graph

# Records, diseases, symptoms, diseases per record, age effect, and mean copies of each record.
SETTINGS = [
    (273_174, 156, 491, 1.25, 0, 1),
    (30_000, 156, 491, 1.25, 0, 1),
    (50_000, 60, 150, 8, 0, 1),
    (100_000, 100, 200, 1.25, 0.3, 2.5),
]


def main() -> None:
    for setting in SETTINGS:
        size, diseases, symptoms, per_record, age_effect, copies = setting
        truth = random_graph(diseases, symptoms, seed=2)
        population = Population(size, diseases_per_record=per_record, age_effect=age_effect)
        records = simulate_records(truth, population, seed=2)
        times = np.random.default_rng(2).geometric(1 / copies, size)
        graph = hkgdb.learn(
            records.take(np.arange(size).repeat(times)), demographics=age_effect > 0
        )
        planted = truth.edges[["disease", "symptom"]].assign(true=truth.edges["importance"])
        edges = graph.edges.merge(planted, how="left").fillna({"true": 0})
        covered, real = edges["true"].between(edges["ci_low"], edges["ci_high"]), edges["true"] > 0
        false = 1 - real[edges["q_value"] <= 0.05].mean()
        print(
            f"{setting}: intervals cover {covered[real].mean():.1%} of true edges and "
            f"{covered.mean():.1%} of all; {false:.1%} are false at --fdr 0.05"
        )


if __name__ == "__main__":
    main()
