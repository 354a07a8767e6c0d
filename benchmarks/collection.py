"""Retrieval on the simulated collection, and the time that ``cohort select`` takes on a large one.

python -m benchmarks.collection quality|speed WORK

WORK keeps the collections and their indexes.
"""

import argparse
import os
import statistics
import sys
from functools import partial
from pathlib import Path

import pandas as pd

import hkgdb
from benchmarks.timing import process_cost, seconds
from hkgdb.cohorts.index.catalog import describe_index, has_index
from hkgdb.loaders.definitions import read_definitions

LARGE = 60_000


def quality(work: Path) -> None:
    hkgdb.cohort.simulate(out=work, replace=True)
    hkgdb.cohort.index(work / "documents.csv", index="small", replace=True)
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


def speed(work: Path) -> None:
    if not has_index("large"):
        hkgdb.cohort.simulate(out=work, patients=LARGE, replace=True)
        hkgdb.cohort.index(work / "documents.csv", index="large")
    print(f"{describe_index('large').documents:,} documents")
    texts = list(read_definitions(work / "definitions.csv").values())
    hkgdb.cohort.select(texts[0], index="large")
    times = [seconds(partial(hkgdb.cohort.select, text, index="large"), 1) for text in texts]
    print(f"A definition: median {statistics.median(times):.2f} s, longest {max(times):.2f} s")
    command = sys.executable, "-m", "hkgdb", "cohort", "select", texts[0], "--index", "large"
    cost = process_cost(command)
    print(f"The whole command: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["quality", "speed"])
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    os.environ["HKGDB_HOME"] = str(arguments.work / "home")
    {"quality": quality, "speed": speed}[arguments.job](arguments.work / arguments.job)
