"""Loading and evaluating in Neo4j, on simulated graphs, in a workspace that is thrown away.

python -m benchmarks.load dense | million | crowded | headline
"""

import os
import signal
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import py2neo
from py2neo.bulk import merge_relationships

import hkgdb
from benchmarks.timing import compare, process_cost, seconds
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.core.workspace import GRAPHS, write_graph_file
from hkgdb.database.connection import Database, connect
from hkgdb.database.writing import remove_graph, write_graph

HKGDB = [sys.executable, "-m", "hkgdb"]
PEER_BATCH = 10_000
NUMBERS = ["importance", "rank", "cooccurrences"]

# The peers' edges have a type of their own, so that no index on edges slows them down.
MERGE = """
UNWIND $rows AS row
MATCH (d:PeerDisease {name: row.disease}), (s:PeerSymptom {name: row.symptom})
MERGE (d)-[e:PEER {graph: 'peer'}]->(s)
SET e.importance = row.importance, e.rank = row.rank, e.cooccurrences = row.cooccurrences
"""


def dense_graph(name: str, seed: int, diseases: int = 156, symptoms: int = 491) -> Graph:
    """Every pair has an edge, with three numbers that all differ from one seed to the next."""
    rng = np.random.default_rng(seed)
    names = {
        kind: pd.DataFrame({"name": [f"{kind} {i}" for i in range(count)]})
        for kind, count in (("disease", diseases), ("symptom", symptoms))
    }
    edges = pd.MultiIndex.from_product([n["name"] for n in names.values()], names=names).to_frame()
    edges["importance"] = rng.random(len(edges))
    edges["cooccurrences"] = rng.integers(0, 1000, len(edges))
    return Graph(
        name=name,
        kind="learned",
        edges=ranked(edges.reset_index(drop=True)),
        diseases=names["disease"],
        symptoms=names["symptom"],
        provenance=Provenance(seed=seed),
    )


def unwind_and_merge(db: Database, graph: Graph) -> None:
    rows = graph.edges.to_dict("records")
    for start in range(0, len(rows), PEER_BATCH):
        db.write(MERGE, rows=rows[start : start + PEER_BATCH])


def py2neo_merge(client: py2neo.Graph, graph: Graph) -> None:
    edges = graph.edges
    values = zip(["peer"] * len(edges), *(edges[name].tolist() for name in NUMBERS), strict=True)
    rows = list(zip(edges.disease.tolist(), map(list, values), edges.symptom.tolist(), strict=True))
    for start in range(0, len(rows), PEER_BATCH):
        merge_relationships(
            client.auto(),
            rows[start : start + PEER_BATCH],
            ("PEER", "graph"),
            start_node_key=("PeerDisease", "name"),
            end_node_key=("PeerSymptom", "name"),
            keys=["graph", *NUMBERS],
        )


def dense(db: Database) -> None:
    """76,596 edges on a warm server. The peers' nodes are there beforehand; ours are not."""
    first, second = dense_graph("dense", 0), dense_graph("dense", 1)
    for label, concepts in (("PeerDisease", first.diseases), ("PeerSymptom", first.symptoms)):
        db.write(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.name IS UNIQUE")
        db.write(f"UNWIND $all AS name CREATE (:{label} {{name: name}})", all=list(concepts.name))
    client = py2neo.Graph(db.uri, auth=(db.address.username, db.address.password))

    def clear_peer() -> None:
        db.write("MATCH ()-[e:PEER]->() DELETE e")

    loaders = {
        "hkgdb": (partial(write_graph, db), partial(remove_graph, db, "dense")),
        "UNWIND and MERGE": (partial(unwind_and_merge, db), clear_peer),
        "py2neo": (partial(py2neo_merge, client), clear_peer),
    }
    rounds = {name: [] for name in loaders}
    for _ in range(4):  # In turns, so that no one meets a colder server than the others.
        for name, (load, clear) in loaders.items():
            rounds[name].append([seconds(partial(load, g), 1) for g in (first, second, second)])
            clear()
    medians = {name: np.median(times[1:], axis=0) for name, times in rounds.items()}
    ours, jobs = medians.pop("hkgdb"), ("first load", "every edge changed", "nothing changed")
    for peer, theirs in medians.items():
        for job, our, their in zip(jobs, ours, theirs, strict=True):
            compare(job, our, peer, their)


def million(db: Database) -> None:
    """1,000,000 edges through the command line, under default settings."""
    for job, seed in (("first load", 0), ("every edge changed", 1), ("nothing changed", 1)):
        write_graph_file(dense_graph("million", seed, 1000, 1000), GRAPHS.place("million"))
        cost = process_cost([*HKGDB, "load", "--graph", "million"])
        (stored,) = db.read("MATCH ()-[e:HAS_SYMPTOM]->() RETURN count(e) AS edges")
        print(f"{job}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB in the client, {stored}")


def crowded(db: Database) -> None:
    """One graph of 20,000 edges, evaluated with two graphs loaded and with 50."""
    graph = partial(dense_graph, diseases=100, symptoms=208)
    known = graph("known", 0)
    write_graph(db, replace(known, kind="reference", edges=known.edges[known.edges["rank"] <= 16]))
    write_graph(db, graph("graph 1", 1))
    evaluate = partial(hkgdb.evaluate, "graph 1", "known")
    seconds(evaluate, runs=15)
    with_two = seconds(evaluate, runs=9)
    for seed in range(2, 50):
        write_graph(db, graph(f"graph {seed}", seed))
    (stored,) = db.read("MATCH ()-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->() RETURN count(e) AS edges")
    with_fifty = seconds(evaluate, runs=9)
    print(f"evaluate: {with_two:.3f} s with 2 graphs, {with_fifty:.3f} s with 50 and {stored}")


def headline() -> None:
    """The README's first command against starting the server alone, each in a new workspace."""
    commands = {
        "start": ["db", "start"],
        "answer": ["query", "--cypher", "MATCH (n) RETURN count(n)"],
        "load": ["load", "--graph", "noisy_or_ed"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(2):
        for name, words in commands.items():
            in_new_workspace(
                lambda n=name, w=words: times[n].append(process_cost(HKGDB + w).seconds)
            )
    start, answer, load = (np.median(times[name]) for name in commands)
    print(f"db start {start:.1f} s, first answer {answer:.1f} s, load {load:.1f} s")


def in_new_workspace(job: Callable[[], object]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server stops too.
    with tempfile.TemporaryDirectory() as workspace:
        os.environ["HKGDB_HOME"] = workspace
        os.environ.pop("NEO4J_URI", None)
        try:
            job()
        finally:
            hkgdb.db.stop()


def connected(job: Callable[[Database], None]) -> None:
    with connect() as db:
        job(db)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ["dense", "million", "crowded", "headline"]:
        if chosen == "headline":
            headline()
        else:
            job = {"dense": dense, "million": million, "crowded": crowded}[chosen]
            in_new_workspace(partial(connected, job))
