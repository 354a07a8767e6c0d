"""``hkgdb diff``."""

from contextlib import suppress

import pyarrow as pa

from hkgdb.analysis.differences import Edges, GraphDifference, graph_difference
from hkgdb.api.graphs import get_graph, graph_file
from hkgdb.api.sharing import is_for_the_owner, shareable
from hkgdb.core.errors import NotFoundError
from hkgdb.core.graph import Graph
from hkgdb.core.selection import Selection
from hkgdb.privacy.disclosure import SmallCounts, check_rule
from hkgdb.storage.bundle import open_bundle
from hkgdb.storage.files import StrPath
from hkgdb.storage.spreadsheet import write_table
from hkgdb.storage.stores import GraphManifest

_COLUMNS = ["disease", "symptom", "rank", "importance", "q_value"]


def diff(
    a: str | Graph,
    b: str | Graph,
    *,
    top_k: int | None = None,
    threshold: float | None = None,
    fdr: float | None = None,
    out: StrPath | None = None,
    small_counts: SmallCounts = "drop",
) -> GraphDifference:
    """The edges gained, lost and moved from graph ``a`` to graph ``b``.

    A name stands for a stored graph, else a built-in one, else one that only Neo4j holds.

    top_k, threshold, fdr:
        Compare only the edges that this rule chooses; by default, all.
    out:
        Write every change to this CSV, TSV or Parquet file.
    small_counts:
        ``drop`` what rests on 1 to 10 patients of private records, in either graph or in the
        difference between them. Or ``keep`` it, and let only you read the file.
    """
    selection = Selection(top_k, threshold, fdr=fdr)
    check_rule(small_counts)
    first, second = _public_edges(a), _public_edges(b)
    if not (first and second):
        first, second = _gated_edges(_graph(a), _graph(b), small_counts)
    difference = graph_difference(first, second, selection)
    if out is not None:
        tables = difference.changes.items()
        changes = [t.append_column("change", pa.repeat(change, len(t))) for change, t in tables]
        private = is_for_the_owner(small_counts, {e.graph: e.provenance for e in (first, second)})
        write_table(pa.concat_tables(changes), out, private=private)
    return difference


def _public_edges(graph: str | Graph) -> Edges | None:
    """Those of a stored graph that rests on no private records, straight from its file."""
    with suppress(NotFoundError):
        if isinstance(graph, str) and (path := graph_file(graph)):
            with open_bundle(path, GraphManifest) as (manifest, table):
                if not (origin := manifest.provenance).private and origin.small_counts != "drop":
                    return Edges(manifest.name, origin, table("edges"))
    return None


def _gated_edges(a: Graph, b: Graph, small_counts: SmallCounts) -> list[Edges]:
    from hkgdb.privacy.differences import without_small_differences

    shown = shareable(a, small_counts), shareable(b, small_counts)
    return [
        Edges(graph.name, graph.provenance, pa.Table.from_pandas(graph.edges.filter(_COLUMNS)))
        for graph in (without_small_differences(*shown) if small_counts == "drop" else shown)
    ]


def _graph(graph: str | Graph) -> Graph:
    if isinstance(graph, Graph):
        return graph
    try:
        return get_graph(graph)
    except NotFoundError:
        from hkgdb.database.catalogue import loaded_graphs
        from hkgdb.database.connection import available, connect
        from hkgdb.database.reading import read_graph

        if available():
            with connect() as db:
                if any(loaded.name == graph for loaded in loaded_graphs(db)):
                    return read_graph(db, graph)
        raise
