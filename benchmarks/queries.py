"""Do queries slow down as more graphs are loaded? Run: python -m benchmarks.queries

Loads simulated graphs of 20,000 edges over the same 156 diseases and 491 symptoms into a server
of its own, and times named queries with 2 and with 50 of them (1,000,000 edges).
"""

import os
import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd

import hkgdb
from benchmarks.timing import seconds
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.cypher.named import find_query
from hkgdb.database.arguments import resolved
from hkgdb.database.connection import connect
from hkgdb.database.writing import write_graph

DISEASES, SYMPTOMS, EDGES = 156, 491, 20_000
ARGUMENTS = {
    "graph": "g1",
    "other_graph": "g0",
    "reference": "g0",
    "disease": "d7",
    "other_disease": "d8",
    "symptom": "s7",
}
TIMED = ["symptoms", "against_reference", "similar_diseases", "evaluation_summary"]
WARM_UP_SECONDS = 1.5


def simulated(number: int) -> Graph:
    """Graph 0 is a reference."""
    rng = np.random.default_rng(number)
    diseases = np.array([f"d{d}" for d in range(DISEASES)])
    symptoms = np.array([f"s{s}" for s in range(SYMPTOMS)])
    d, s = divmod(rng.choice(DISEASES * SYMPTOMS, EDGES, replace=False), SYMPTOMS)
    edges = {"disease": diseases[d], "symptom": symptoms[s], "importance": rng.random(EDGES)}
    return Graph(
        name=f"g{number}",
        kind="learned" if number else "reference",
        edges=ranked(pd.DataFrame(edges)),
        diseases=pd.DataFrame({"name": diseases}),
        symptoms=pd.DataFrame({"name": symptoms}),
        provenance=Provenance(seed=number),
    )


def load(numbers: range) -> None:
    with connect() as db:
        for number in numbers:
            write_graph(db, simulated(number))
        db.write("CALL db.prepareForReplanning()")  # Plans then follow the new statistics.


def timings() -> dict[str, float]:
    """Seconds per ``hkgdb.query`` call, and for its statement alone, once Java has warmed up."""
    calls = {}
    with connect() as db:
        for named in map(find_query, TIMED):
            given = {p.name: ARGUMENTS[p.name] for p in named.parameters if p.name in ARGUMENTS}
            arguments = resolved(db, named.arguments(given), given)
            calls[f"{named.name}, call"] = partial(hkgdb.query, named.name, param=given)
            calls[f"{named.name}, statement"] = partial(db.read, named.cypher, **arguments)
        for call in calls.values():
            warm = time.monotonic() + WARM_UP_SECONDS
            while time.monotonic() < warm:
                call()
        return {name: seconds(call, runs=11) for name, call in calls.items()}


def main() -> None:
    load(range(2))
    few = timings()
    load(range(2, 50))
    for name, many in timings().items():
        print(
            f"{name}: {few[name] * 1000:.1f} ms with 2 graphs, {many * 1000:.1f} ms with 50, "
            f"ratio {many / few[name]:.2f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as workspace:
        os.environ.pop("NEO4J_URI", None)
        os.environ["HKGDB_HOME"] = workspace
        try:
            main()
        finally:
            hkgdb.db.stop()
