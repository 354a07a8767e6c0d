"""``hkgdb combine``: one stored graph from several sources."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hkgdb.analysis.combination import combined
from hkgdb.analysis.shrinkage import shrunk
from hkgdb.api.graphs import BUILT_IN_GRAPHS, get_graph, protect_reference, store_graph
from hkgdb.api.sharing import shareable, was_kept_whole
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.loaders.graphs.graph_files import import_graph
from hkgdb.storage.files import StrPath
from hkgdb.storage.stores import GRAPHS
from hkgdb.vocabulary.current import current_vocabulary


def combine(graphs: Sequence[StrPath | Graph], *, name: str, shrink: bool = False) -> Graph:
    """Average the sources' scores, each weighted by its records. Store the graph and return it.

    graphs:
        Names of stored or built-in graphs, files that ``export`` wrote, or graphs. Of private
        records, only what could be exported is used.
    shrink:
        Draw diseases with few records toward their parents, and count a symptom's subtypes for it.
    """
    if isinstance(graphs, str | Path | Graph) or len(graphs) < 2:
        raise InputError("Give two or more graphs to combine.")
    protect_reference(name)
    if name in [source for source in graphs if isinstance(source, str)]:
        raise InputError(f"{name!r} is one of the sources. Give the combined graph another --name.")
    sources = [_source(source) for source in graphs]
    _refuse_repeats(sources)
    graph = combined(_distinctly_named([_as_evidence(one) for one in sources]), name)
    if shrink:
        graph = shrunk(graph, current_vocabulary())
    store_graph(graph)
    return graph


def _source(source: StrPath | Graph) -> Graph:
    if isinstance(source, Graph):
        return source
    path = Path(source)
    is_name = isinstance(source, str) and source in {*GRAPHS.names(), *BUILT_IN_GRAPHS}
    if isinstance(source, str) and (is_name or not (path.exists() or path.suffix)):
        return get_graph(source)
    return import_graph(path, path.name.partition(".")[0], "learned", current_vocabulary()).graph


def _as_evidence(graph: Graph) -> Graph:
    if was_kept_whole(graph.provenance):
        raise InputError(
            f"{graph.name!r} has the small counts of private records, which a combined graph would "
            "release. Export it again without --small-counts keep."
        )
    return shareable(graph) if graph.provenance.private else graph


def _refuse_repeats(graphs: list[Graph]) -> None:
    """The same records twice would pass for twice the evidence."""
    for place, graph in enumerate(graphs):
        for earlier in graphs[:place]:
            if earlier.edges.equals(graph.edges):
                raise InputError(
                    f"{earlier.name!r} and {graph.name!r} are the same graph. Give it once."
                )


def _distinctly_named(graphs: list[Graph]) -> list[Graph]:
    """A name becomes part of a column's. Two sites may well have given theirs the same one."""
    names: list[str] = []
    for graph in graphs:
        name = re.sub("[^a-z0-9]+", "_", graph.name.lower()).strip("_") or "source"
        options = [name, *(f"{name}_{number}" for number in range(2, len(graphs) + 1))]
        names.append(next(option for option in options if option not in names))
    return [replace(graph, name=name) for graph, name in zip(graphs, names, strict=True)]
