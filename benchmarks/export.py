"""Export against building an rdflib graph of the same triples and serialising it.

    python -m benchmarks.export            both, on 3,744 edges
    python -m benchmarks.export 491        both, on the paper's 156 x 491 = 76,596 edges
    python -m benchmarks.export memory     hkgdb alone on 100,000 and 1,000,000 edges

Graphs are simulated and in memory: reading one from Neo4j costs both sides the same.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import rdflib

from benchmarks.timing import compare, seconds
from hkgdb import Graph, export
from hkgdb.core.graph import ranked
from hkgdb.core.provenance import Provenance
from hkgdb.core.rdf_terms import NAMESPACES, expanded
from hkgdb.exports.description import Presentation, describe
from hkgdb.exports.resources import Iri, Resources, Typed

RDFLIB_FORMATS = {".ttl": "turtle", ".nt": "nt", ".jsonld": "json-ld"}


def dense_graph(diseases: int, symptoms: int) -> Graph:
    rng = np.random.default_rng(0)
    names = [f"disease {d}" for d in range(diseases)], [f"symptom {s}" for s in range(symptoms)]
    edges = pd.MultiIndex.from_product(names, names=["disease", "symptom"]).to_frame(index=False)
    edges["importance"] = rng.random(len(edges))
    edges["cooccurrences"] = rng.integers(11, 2000, len(edges))
    return Graph(
        name="dense",
        kind="learned",
        edges=ranked(edges),
        diseases=pd.DataFrame({"name": names[0], "records": 5000}),
        symptoms=pd.DataFrame({"name": names[1], "records": 9000}),
        provenance=Provenance(model="noisy_or", records=273_174),
    )


def rdflib_graph(description: list[Resources]) -> rdflib.Graph:
    """Each distinct term is made once, and the description is ready before the clock starts."""
    triples, node = rdflib.Graph(), cache(lambda _type, value: rdflib_node(value))
    for prefix, namespace in NAMESPACES.items():
        triples.bind(prefix, namespace, replace=True)
    for resources in description:
        subjects = [rdflib.URIRef(subject) for subject in resources.subjects]
        for curie, column in resources.properties.items():
            predicate = rdflib.URIRef(expanded(curie))
            cells = column if isinstance(column, list) else [column] * len(subjects)
            triples.addN(
                (subject, predicate, node(type(value), value), triples)
                for subject, cell in zip(subjects, cells, strict=True)
                for value in (cell if isinstance(cell, tuple) else [cell])
                if value is not None
            )
    return triples


def rdflib_node(value: object) -> rdflib.term.Node:
    if isinstance(value, Typed):
        return rdflib.Literal(value.text, datatype=expanded(value.datatype))
    return rdflib.URIRef(value) if isinstance(value, Iri) else rdflib.Literal(value)


def side_by_side(graph: Graph, folder: Path) -> None:
    description = list(describe(graph, Presentation(small_counts="withhold")))
    start = time.perf_counter()
    triples = rdflib_graph(description)
    building = time.perf_counter() - start
    for suffix, syntax in RDFLIB_FORMATS.items():
        ours = seconds(partial(export, graph, folder / f"ours{suffix}"))
        write = partial(triples.serialize, folder / f"theirs{suffix}", syntax, encoding="utf-8")
        compare(
            f"{len(graph.edges):,} edges, {syntax}", ours, "rdflib", building + seconds(write, 1)
        )
    written = ((folder / f"{side}.nt").read_text().splitlines() for side in ("ours", "theirs"))
    ours_only, theirs = ({line.replace('e0"', '"') for line in lines} for lines in written)
    assert ours_only == theirs, "the two sides wrote different triples"


def alone(graph: Graph, path: Path) -> None:
    process = psutil.Process()
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(seconds, partial(export, graph, path), 1)
        while not job.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    print(
        f"{len(graph.edges):,} edges, {path.suffix}: {job.result():.1f} s, a file of "
        f"{path.stat().st_size / 1e6:.0f} MB, {(peak - before) / 1e6:.0f} MB beyond the graph"
    )


def main(argument: str = "24") -> None:
    with tempfile.TemporaryDirectory() as folder:
        if argument == "memory":
            for diseases in (100, 1000):
                alone(dense_graph(diseases, 1000), Path(folder) / "graph.ttl")
        else:
            side_by_side(dense_graph(156, int(argument)), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
