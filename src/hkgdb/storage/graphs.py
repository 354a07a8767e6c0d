"""Graphs as the workspace stores them."""

from pathlib import Path

from hkgdb.core.graph import Graph
from hkgdb.core.scores import with_score
from hkgdb.storage.bundle import read_bundle, write_bundle
from hkgdb.storage.stores import GraphManifest

_GRAPH_TABLES = ("edges", "diseases", "symptoms", "links", "comorbidities", "calibration")


def write_graph_file(graph: Graph, path: Path) -> None:
    """Store a graph at ``path``, such as ``GRAPHS.place(graph.name)``."""
    import pyarrow as pa

    manifest = GraphManifest(graph.name, graph.kind, len(graph.edges), graph.provenance)
    tables = {
        name: pa.Table.from_pandas(getattr(graph, name), preserve_index=False, nthreads=1)
        for name in _GRAPH_TABLES
    }
    write_bundle(path, manifest, tables)


def read_graph_file(path: Path) -> Graph:
    """The graph that ``write_graph_file`` stored."""
    manifest, tables = read_bundle(path, GraphManifest)
    frames = {name: table.to_pandas() for name, table in tables.items()}
    provenance = with_score(manifest.provenance)
    return Graph(name=manifest.name, kind=manifest.kind, provenance=provenance, **frames)
