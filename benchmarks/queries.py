"""Do queries slow down as more graphs are loaded? Run: python -m benchmarks.queries

Loads simulated graphs of 20,000 edges over the same 156 diseases and 491 symptoms into two servers,
2 into one and 50 (1,000,000 edges) into the other, and times named queries on each in turn.
"""

import os
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import hkgdb
from benchmarks.timing import timed
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.cypher.named import NamedQuery, find_query
from hkgdb.database.arguments import resolved
from hkgdb.database.connection import Database, connect
from hkgdb.database.server import LocalServer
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
TIMED = {"symptoms": 40, "against_reference": 25, "similar_diseases": 9, "evaluation_summary": 5}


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


def prepared(workspace: Path, graphs: int, stack: ExitStack) -> Database:
    """A server of its own with this many graphs."""
    os.environ["HKGDB_HOME"] = str(workspace)
    stack.callback(LocalServer().stop)
    db = stack.enter_context(connect())
    for number in range(graphs):
        write_graph(db, simulated(number))
    db.write("CALL db.prepareForReplanning()")  # Plans then follow the new statistics.
    return db


def calls(named: NamedQuery, workspace: Path, db: Database) -> dict[str, Callable[[], object]]:
    """The whole ``hkgdb.query`` call, and its statement alone on an open connection."""
    given = {p.name: ARGUMENTS[p.name] for p in named.parameters if p.name in ARGUMENTS}
    arguments = resolved(db, named.arguments(given), given)

    def whole() -> object:
        os.environ["HKGDB_HOME"] = str(workspace)
        return hkgdb.query(named.name, param=given)

    return {"call": whole, "statement": partial(db.read, named.cypher, **arguments)}


def main() -> None:
    os.environ.pop("NEO4J_URI", None)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        workspaces = {Path(folder, str(graphs)): graphs for graphs in (2, 50)}
        servers = {path: prepared(path, graphs, stack) for path, graphs in workspaces.items()}
        for name, runs in TIMED.items():
            sides = [calls(find_query(name), *server) for server in servers.items()]
            for what in sides[0]:
                # Turn about, so that both see the same machine. The first half warms Java up.
                times = [[timed(side[what]).seconds for side in sides] for _ in range(2 * runs)]
                few, many = 1000 * np.median(times[runs:], axis=0)
                print(
                    f"{name}, {what}: {few:.1f} ms with 2 graphs, {many:.1f} ms with 50, "
                    f"ratio {many / few:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
