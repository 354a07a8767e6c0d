"""Graphs by name: the user's own, or those that come with hkgdb."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hkgdb.core.errors import DamagedError, InputError, NotFoundError
from hkgdb.core.graph import Graph
from hkgdb.core.scores import with_score
from hkgdb.storage.bundle import read_manifest
from hkgdb.storage.graphs import read_graph_file, write_graph_file
from hkgdb.storage.stores import GRAPHS, SUFFIX, GraphManifest

BUILT_IN_FOLDER = Path(__file__).parents[1] / "builtin"
BUILT_IN_GRAPHS = ("noisy_or_ed", "noisy_or_office", "rare_diseases", "starter", "us_visits")


def get_graph(name: str) -> Graph:
    """The graph stored under ``name``, or else the built-in graph of that name."""
    if path := graph_file(name):
        return read_graph_file(path)
    from hkgdb.vocabulary.starter import starter_graph

    return starter_graph()


def graph_manifest(name: str) -> GraphManifest:
    """That of the graph that ``get_graph`` gives. It needs no numeric library."""
    if path := graph_file(name):
        manifest = read_manifest(path, GraphManifest)
        return replace(manifest, provenance=with_score(manifest.provenance))
    from hkgdb.vocabulary.starter import starter_manifest

    return starter_manifest()


def store_graph(graph: Graph) -> None:
    """Keep a learned or combined graph under its name."""
    protect_reference(graph.name)
    write_graph_file(graph, GRAPHS.place(graph.name))


def protect_reference(name: str) -> None:
    """Refuse the name of a stored reference."""
    with suppress(FileNotFoundError, DamagedError):
        if read_manifest(GRAPHS.place(name), GraphManifest).kind == "reference":
            raise InputError(
                f"{name!r} is a reference graph. Give another --name, or drop it first."
            )


def is_built_in(name: str) -> bool:
    """Whether ``get_graph`` gives a built-in graph for ``name``."""
    return name in BUILT_IN_GRAPHS and name not in GRAPHS.names()


def graph_file(name: str) -> Path | None:
    """None for the built-in ``starter``, which is made from a table of the vocabulary."""
    if name in (stored := GRAPHS.names()):
        return GRAPHS.find(name)
    if name not in BUILT_IN_GRAPHS:
        raise NotFoundError.among("graph", name, {*stored, *BUILT_IN_GRAPHS}, GRAPHS.remedy)
    return None if name == "starter" else BUILT_IN_FOLDER / (name + SUFFIX)
