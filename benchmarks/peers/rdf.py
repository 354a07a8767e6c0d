"""Reading a graph with plain Cypher, and building and serialising its triples with rdflib."""

import pickle
from functools import cache
from pathlib import Path
from typing import Any

import rdflib

from benchmarks.peers.cypher import EDGES, query
from benchmarks.timing import timed


def export(login: str, graph: str, sample: str, out: str, syntax: str) -> dict[str, Any]:
    """The triples come ready, as strings and (text, datatype). Each distinct term is made once."""
    query(login, EDGES, graph=graph)
    namespaces, triples = pickle.loads(Path(sample).read_bytes())

    @cache
    def node(term: str | tuple[str, str | None]) -> rdflib.term.Node:
        if isinstance(term, str):
            return rdflib.URIRef(term)
        return rdflib.Literal(term[0], datatype=term[1])

    def write() -> None:
        built = rdflib.Graph()
        for prefix, namespace in namespaces.items():
            built.bind(prefix, namespace, replace=True)
        built.addN((*map(node, triple), built) for triple in triples)
        built.serialize(out, syntax, encoding="utf-8")

    return {"sampled_seconds": timed(write).seconds}
