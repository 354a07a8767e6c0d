"""Retrieval on the simulated collection: python -m benchmarks.collection"""

from functools import partial
from pathlib import Path

import pandas as pd

import hkgdb
from benchmarks.workspace import new_workspace


def main(work: Path) -> None:
    hkgdb.cohort.simulate(out=work)
    hkgdb.cohort.index(work / "documents.csv", index="small")
    runs = work / "runs"
    hkgdb.cohort.grid(index="small", topics=work / "topics.csv", out=runs, enhanced=True)
    hkgdb.cohort.select_topics(work / "definitions.csv", index="small", out=work / "boolean.run")
    score = partial(hkgdb.cohort.score, qrels=work / "qrels.txt", complete=True)
    ranked = score(run=runs).per_topic
    for measure in ("bpref", "map"):
        means = pd.pivot_table(ranked, measure, "model", ["subset", "aggregate"])
        print(measure, "over the three forms", means.round(3).to_string(), sep="\n")
    default = ranked.query("subset == 'all' and aggregate == 'max'")
    print(pd.pivot_table(default, "bpref", "model", "form").round(3).to_string())
    sets = score(run=work / "boolean.run").per_topic
    print("Boolean", sets[["bpref", "precision", "recall"]].mean().round(3).to_string(), sep="\n")


if __name__ == "__main__":
    with new_workspace() as folder:
        main(folder / "collection")
