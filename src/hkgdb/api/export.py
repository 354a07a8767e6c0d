"""``hkgdb export``: graphs to a file."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hkgdb.analysis.choosing import chosen
from hkgdb.api.graphs import BUILT_IN_GRAPHS, get_graph
from hkgdb.api.sharing import is_for_the_owner, nameable, shareable
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.graph import Graph
from hkgdb.core.selection import Selection
from hkgdb.database.catalogue import loaded_graphs, refuse_absent_ghkg
from hkgdb.database.connection import available, connect
from hkgdb.database.reading import read_graph
from hkgdb.database.server import LocalServer
from hkgdb.exports.description import Presentation, View
from hkgdb.exports.flat import edge_table
from hkgdb.exports.formats import chosen_format
from hkgdb.exports.graphml import write_graphml
from hkgdb.exports.kgx import kgx_paths, write_kgx
from hkgdb.exports.rdf import SCHEMA_FOLDER, write_rdf
from hkgdb.exports.support import DEFAULT_FDR, stated_edges, with_supported_edges
from hkgdb.privacy.disclosure import SmallCounts, check_rule
from hkgdb.storage.files import StrPath, owner_only, replacing
from hkgdb.storage.spreadsheet import write_table
from hkgdb.storage.stores import GRAPHS
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI, SYNTAXES

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Export:
    """What was written, and how many edges were not.

    ``edges_withheld`` would give a small count away. ``edges_unsupported`` were chosen, but the
    data do not support them: they are left out, or under ``all_edges`` written with a mark.
    """

    graphs: tuple[str, ...]
    format: str
    files: tuple[Path, ...]
    edges: int
    edges_withheld: int
    edges_unsupported: int
    small_counts: SmallCounts


def export(
    graph: str | Graph | Sequence[str | Graph],
    out: StrPath,
    *,
    format: str | None = None,
    view: View = "associations",
    base_iri: str = DEFAULT_BASE_IRI,
    top_k: int | None = None,
    threshold: float | None = None,
    match_reference: bool = False,
    fdr: float | None = None,
    reference: str | None = None,
    all_edges: bool = False,
    small_counts: SmallCounts = "drop",
    infores: str | None = None,
    schema: bool = False,
    stored: bool = False,
) -> Export:
    """Write graphs to ``out``. The same graph and options give the same bytes.

    graph:
        A ``Graph``, or the name of one: Neo4j's if it is loaded, or else the workspace's. RDF
        takes several.
    format:
        turtle, ntriples, jsonld, rdfxml, trig, nquads, kgx, graphml, csv, tsv or parquet. By
        default it follows the suffix.
    view:
        In RDF, edges as scored Biolink ``associations``, as ``direct`` triples, or ``both``.
    base_iri:
        Where the IRIs of graphs, concepts and edges start.
    top_k, threshold, match_reference, fdr:
        Choose edges as ``evaluate`` does. ``match_reference`` needs ``reference``.
    all_edges:
        Also write the edges that the data do not support, marked as such: those with a q-value
        above ``fdr`` (by default 0.05), and those that show no effect.
    small_counts:
        ``drop`` what rests on 1 to 10 patients of private records, or ``keep`` it, in files that
        only you can read.
    infores:
        Your Biolink information resource, such as ``infores:my-hospital``.
    schema:
        Also write the definitions of our terms into the folder of ``out``.
    stored:
        Take the workspace's copy even if the graph is loaded. No server is then asked.
    """
    sources = [graph] if isinstance(graph, str | Graph) else list(dict.fromkeys(graph))
    format = chosen_format(out, format)
    selection = Selection(top_k, threshold, match_reference, fdr)
    _check(sources, format, selection, reference)
    rules = selection.rules | ({"reference": reference} if match_reference else {})
    presentation = Presentation(base_iri, view, rules, infores, all_edges)
    check_rule(small_counts)
    whole = _read([*sources, reference] if reference is not None else sources, stored)
    matched = None if reference is None else whole.pop()
    # The gate sees the whole graph, so that no selection shows what another withholds.
    shown = [shareable(one, small_counts) for one in whole]
    wanted = [chosen(one, selection, matched) for one in shown]
    graphs = [with_supported_edges(one, fdr, all_edges) for one in wanted]
    with owner_only(is_for_the_owner(small_counts, {one.name: one.provenance for one in whole})):
        files = _write(graphs, Path(out), format, presentation)
    if schema:
        files += _write_schema(files[0].parent, format)
    if unsupported := _edges(wanted) - sum(len(stated_edges(one)) for one in graphs):
        _explain(unsupported, fdr, all_edges)
    return Export(
        graphs=tuple(one.name for one in graphs),
        format=format,
        files=files,
        edges=_edges(graphs),
        edges_withheld=_edges(whole) - _edges(shown),
        edges_unsupported=unsupported,
        small_counts=small_counts,
    )


def _edges(graphs: list[Graph]) -> int:
    return sum(len(graph.edges) for graph in graphs)


def _explain(unsupported: int, fdr: float | None, all_edges: bool) -> None:
    why = f"their q-value is above {fdr or DEFAULT_FDR}, or they show no effect"
    edges = f"{unsupported:,} edges that the data do not support"
    if all_edges:
        log.info("Wrote %s, with 'supported' set to false: %s.", edges, why)
    else:
        log.info("Left out %s: %s. --all-edges writes them.", edges, why)


def _check(
    sources: list[str | Graph], format: str, selection: Selection, reference: str | None
) -> None:
    if not sources:
        raise InputError("There is no graph to export. Name one with --graph.")
    if len(sources) > 1 and format not in SYNTAXES:
        raise InputError(f"A {format} export holds one graph. Name one, or write .trig or .nq.")
    if len({s if isinstance(s, str) else s.name for s in sources}) < len(sources):
        raise InputError("Two of the graphs have the same name. Export them apart.")
    if selection.match_reference != (reference is not None):
        raise InputError("--match-reference and --reference go together. Give both or neither.")


def _read(sources: list[str | Graph], stored: bool) -> list[Graph]:
    """Neo4j's copy comes first, since the user may have changed it there."""
    names, graphs = [source for source in sources if isinstance(source, str)], {}
    known = {*GRAPHS.names(), *BUILT_IN_GRAPHS}
    if names and not stored and (available() or LocalServer().home.exists()):
        with connect() as db:
            loaded = {graph.name for graph in loaded_graphs(db)}
            graphs = {name: read_graph(db, name) for name in loaded.intersection(names)}
        known |= loaded
    for name in names:
        if name not in known:
            refuse_absent_ghkg(name)
            raise NotFoundError.among("graph", name, known, GRAPHS.remedy)
    return [s if isinstance(s, Graph) else graphs.get(s) or _as_if_loaded(s) for s in sources]


def _as_if_loaded(name: str) -> Graph:
    from hkgdb.vocabulary.current import current_links

    graph = nameable(get_graph(name))
    return replace(graph, links=current_links(graph))


def _write(
    graphs: list[Graph], out: Path, format: str, presentation: Presentation
) -> tuple[Path, ...]:
    if format == "kgx":
        if out.suffix.lower() == ".gz":
            raise InputError.at(out, None, "KGX files are not compressed. Leave out .gz.")
        write_kgx(graphs[0], out, presentation)
        return kgx_paths(out)
    if format in SYNTAXES:
        write_rdf(graphs, out, format, presentation)
    elif format == "graphml":
        write_graphml(graphs[0], out)
    elif out.name.lower().endswith((f".{format}", f".{format}.gz")):
        write_table(edge_table(graphs[0]), out)
    else:
        raise InputError.at(out, None, f"end the name of a {format} table in .{format}.")
    return (out,)


def _write_schema(folder: Path, format: str) -> tuple[Path, ...]:
    sources = sorted(SCHEMA_FOLDER.glob("*.yaml" if format == "kgx" else "*.ttl"))
    for source in sources:
        with replacing(folder / source.name) as draft:
            draft.write_bytes(source.read_bytes())
    return tuple(folder / source.name for source in sources)
