"""Graphs by name: the user's own, or those that come with hkgdb."""

from pathlib import Path

from hkgdb.core.errors import NotFoundError
from hkgdb.core.graph import Graph
from hkgdb.core.shelves import GRAPHS, SUFFIX
from hkgdb.core.workspace import read_graph_file

BUILT_IN_FOLDER = Path(__file__).parents[1] / "builtin"
BUILT_IN_GRAPHS = ("noisy_or_ed", "starter")


def get_graph(name: str) -> Graph:
    """The graph stored under ``name``, or else the built-in graph of that name."""
    if name in GRAPHS.names():
        return read_graph_file(GRAPHS.find(name))
    return built_in_graph(name)


def is_built_in(name: str) -> bool:
    """Whether ``get_graph`` gives a built-in graph for ``name``."""
    return name in BUILT_IN_GRAPHS and name not in GRAPHS.names()


def built_in_graph(name: str) -> Graph:
    """``noisy_or_ed``, learned from NHAMCS, or the model-labelled reference ``starter``."""
    if name not in BUILT_IN_GRAPHS:
        raise NotFoundError.among("graph", name, {*GRAPHS.names(), *BUILT_IN_GRAPHS}, GRAPHS.remedy)
    if name == "starter":
        from hkgdb.vocabulary.starter import starter_graph

        return starter_graph()
    return read_graph_file(BUILT_IN_FOLDER / (name + SUFFIX))
