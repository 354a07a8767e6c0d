"""The steps of ``hkgdb load``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hkgdb.api.graphs import get_graph, graph_manifest, is_built_in
from hkgdb.api.sharing import nameable
from hkgdb.core.concepts import GraphKind
from hkgdb.core.errors import DamagedError, InputError
from hkgdb.core.graph import Graph
from hkgdb.core.provenance import Provenance
from hkgdb.core.selection import Selection
from hkgdb.database.catalogue import loaded_graphs, refuse_absent_ghkg
from hkgdb.database.connection import Database, connect
from hkgdb.database.evaluation import Evaluation, evaluate_graph
from hkgdb.database.layout import layout_of
from hkgdb.database.ontologies import term_names
from hkgdb.database.properties import same_origin
from hkgdb.database.writing import Changes, Layout, write_layout
from hkgdb.storage.graphs import write_graph_file
from hkgdb.storage.stores import GRAPHS
from hkgdb.vocabulary.current import current_links, current_vocabulary

if TYPE_CHECKING:
    from hkgdb.loaders.graphs.graph_files import ImportReport

Source = Literal["stored", "built-in", "file"]


@dataclass(frozen=True, kw_only=True)
class Loaded:
    """``overlap`` scores a graph against each loaded reference, or each graph against a reference.

    ``starter_loaded`` says that there was no reference, so the model-labelled one came in too.
    """

    name: str
    kind: GraphKind
    source: Source
    model_labelled: bool
    edges: int
    diseases: int
    symptoms: int
    changes: Changes
    starter_loaded: bool
    overlap: list[Evaluation]
    browser: str | None
    report: "ImportReport | None" = None


def load_stored(name: str) -> Loaded:
    if name not in GRAPHS.names():
        refuse_absent_ghkg(name)
    source: Source = "built-in" if is_built_in(name) else "stored"
    graph = nameable(get_graph(name))
    layout = _layout(graph)
    with connect() as db:
        return _conclude(db, graph, source, write_layout(db, layout))


def load_file(
    path: Path,
    name: str,
    kind: GraphKind,
    replace_learned: bool,
    columns: Mapping[str, str] | None,
    predicates: Sequence[str],
) -> Loaded:
    from hkgdb.loaders.graphs.graph_files import import_graph

    imported = import_graph(
        path, name, kind, current_vocabulary(), _term_names, columns=columns, predicates=predicates
    )
    graph, layout = imported.graph, _layout(imported.graph)
    with connect() as db:
        with GRAPHS.lock(name):
            stored = _stored_provenance(name, replace_learned)
            same = stored is not None and same_origin(stored, graph.provenance)
            if stored and _is_learned_here(stored) and not (same or replace_learned):
                raise InputError(
                    f"The workspace has a learned graph named {name!r}, which this file would "
                    "overwrite. Choose another name, or add --replace."
                )
            changes = write_layout(db, layout)
            if changes.written or not same:
                write_graph_file(graph, GRAPHS.place(name))
        return replace(_conclude(db, graph, "file", changes), report=imported.report)


def _stored_provenance(name: str, replacing: bool) -> Provenance | None:
    try:
        return graph_manifest(name).provenance if name in GRAPHS.names() else None
    except DamagedError as error:
        if not replacing:
            raise DamagedError(f"{error} Add --replace to overwrite it.") from error
        return None


def _is_learned_here(origin: Provenance) -> bool:
    """An exported table names its model too, but has neither dataset nor description."""
    return bool(origin.dataset or (origin.model and (origin.description or not origin.files)))


def _term_names(ids: list[str]) -> dict[str, str]:
    with connect() as db, db.transaction(read_only=True) as tx:
        return term_names(tx, ids)


def _layout(graph: Graph) -> Layout:
    """With the links and the ancestors that the vocabulary gives its concepts today."""
    return layout_of(replace(graph, links=current_links(graph)), current_vocabulary())


def _conclude(db: Database, graph: Graph, source: Source, changes: Changes) -> Loaded:
    """Bring in a reference if there is none, and measure the overlap."""
    kinds = {one.name: one.kind for one in loaded_graphs(db)}
    starter_loaded = "reference" not in kinds.values() and "starter" not in kinds
    if starter_loaded:
        starter = get_graph("starter")
        write_layout(db, _layout(starter))
        kinds[starter.name] = starter.kind
    others = [name for name, kind in kinds.items() if kind != graph.kind]
    pairs = [(graph.name, o) if graph.kind == "learned" else (o, graph.name) for o in others]
    return Loaded(
        name=graph.name,
        kind=graph.kind,
        source=source,
        model_labelled=graph.provenance.model_labelled,
        edges=len(graph.edges),
        diseases=len(graph.diseases),
        symptoms=len(graph.symptoms),
        changes=changes,
        starter_loaded=starter_loaded,
        overlap=[evaluate_graph(db, *pair, Selection()) for pair in pairs],
        browser=db.browser,
    )
