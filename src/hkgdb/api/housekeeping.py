"""``hkgdb list`` and ``hkgdb drop``."""

import shutil
from dataclasses import dataclass
from typing import Literal

from hkgdb.api.graphs import BUILT_IN_GRAPHS, built_in_graph, is_built_in
from hkgdb.cohorts.index.catalog import IndexSummary, describe_index, drop_index, index_names
from hkgdb.core.bundle import read_manifest
from hkgdb.core.concepts import GraphKind
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.provenance import DatasetProvenance, Provenance
from hkgdb.core.shelves import DATASETS, GRAPHS, DatasetManifest, GraphManifest, Shelf, fits_folder
from hkgdb.database.catalogue import LoadedGraph, loaded_graphs
from hkgdb.database.connection import available, connect
from hkgdb.database.properties import same_origin
from hkgdb.database.server import LocalServer
from hkgdb.database.writing import remove_graph

Source = Literal["stored", "built-in", "Neo4j only"]


@dataclass(frozen=True)
class GraphEntry:
    """``loaded`` is None while the local server is stopped. If ``outdated``, Neo4j holds
    another version than the workspace."""

    name: str
    kind: GraphKind
    source: Source
    loaded: bool | None
    outdated: bool
    edges: int
    model: str | None
    dataset: str | None
    model_labelled: bool


@dataclass(frozen=True)
class Inventory:
    datasets: list[DatasetProvenance]
    graphs: list[GraphEntry]
    indexes: list[IndexSummary]


@dataclass(frozen=True)
class Dropped:
    """``still_stored`` says that the workspace keeps its copy of a graph."""

    name: str
    what: Literal["graph", "reference", "dataset", "index"]
    from_neo4j: bool = False
    from_workspace: bool = False
    still_stored: bool = False


def inventory() -> Inventory:
    """The workspace's datasets, graphs and indexes, and what Neo4j holds. Starts no server."""
    loaded: dict[str, LoadedGraph] | None = None if LocalServer().home.exists() else {}
    if available():
        with connect() as db:
            loaded = {graph.name: graph for graph in loaded_graphs(db)}
    names = sorted({*GRAPHS.names(), *BUILT_IN_GRAPHS, *(loaded or ())})
    datasets = [read_manifest(DATASETS.find(name), DatasetManifest) for name in DATASETS.names()]
    return Inventory(
        datasets=[dataset.provenance for dataset in datasets],
        graphs=[_entry(name, loaded) for name in names],
        indexes=[describe_index(name) for name in index_names()],
    )


def drop(
    graph: str | None = None,
    *,
    reference: str | None = None,
    dataset: str | None = None,
    index: str | None = None,
    stored: bool = False,
) -> Dropped:
    """Remove one thing.

    graph, reference:
        Take it out of Neo4j. The workspace keeps its copy, unless ``stored`` is set.
    dataset, index:
        Delete it from the workspace. Graphs learned from a dataset stay; its study fits go.
    """
    if sum(name is not None for name in (graph, reference, dataset, index)) != 1:
        raise InputError("Give one of --graph, --reference, --dataset and --index.")
    if dataset is not None:
        _delete(DATASETS, dataset)
        shutil.rmtree(fits_folder(dataset), ignore_errors=True)
        return Dropped(dataset, "dataset", from_workspace=True)
    if index is not None:
        drop_index(index)
        return Dropped(index, "index", from_workspace=True)
    if reference is not None:
        return _drop_graph(reference, "reference", stored)
    return _drop_graph(str(graph), "graph", stored)


def stored_provenance(name: str) -> Provenance | None:
    """That of the workspace's graph of this name, if it has one."""
    if name not in GRAPHS.names():
        return None
    return read_manifest(GRAPHS.find(name), GraphManifest).provenance


def is_outdated(loaded: LoadedGraph) -> bool:
    """Whether the workspace has a graph of this name from other data or settings."""
    stored = stored_provenance(loaded.name)
    return stored is not None and not same_origin(stored, loaded.provenance)


def _entry(name: str, loaded: dict[str, LoadedGraph] | None) -> GraphEntry:
    source: Source
    summary: GraphManifest | LoadedGraph
    if name in GRAPHS.names():
        source, summary = "stored", read_manifest(GRAPHS.find(name), GraphManifest)
    elif loaded and name not in BUILT_IN_GRAPHS:
        source, summary = "Neo4j only", loaded[name]
    else:
        graph = built_in_graph(name)
        source = "built-in"
        summary = GraphManifest(name, graph.kind, len(graph.edges), graph.provenance)
    provenance, in_neo4j = summary.provenance, (loaded or {}).get(name)
    return GraphEntry(
        name=name,
        kind=summary.kind,
        source=source,
        loaded=None if loaded is None else in_neo4j is not None,
        outdated=in_neo4j is not None and not same_origin(provenance, in_neo4j.provenance),
        edges=summary.edges,
        model=provenance.model,
        dataset=provenance.dataset.name if provenance.dataset else None,
        model_labelled=provenance.model_labelled,
    )


def _drop_graph(name: str, what: Literal["graph", "reference"], stored: bool) -> Dropped:
    loaded = []
    if available() or LocalServer().home.exists():
        with connect() as db:
            loaded = [graph.name for graph in loaded_graphs(db)]
            if name in loaded:
                remove_graph(db, name)
    in_workspace = name in GRAPHS.names()
    if stored and in_workspace:
        _delete(GRAPHS, name)
    elif name not in loaded:
        if in_workspace:
            raise NotFoundError(f"{name!r} is not loaded. Add --stored to delete the stored copy.")
        if is_built_in(name):
            raise NotFoundError(f"{name!r} is built in and not loaded: there is nothing to drop.")
        raise NotFoundError.among(what, name, {*loaded, *GRAPHS.names()})
    return Dropped(name, what, name in loaded, in_workspace and stored, in_workspace and not stored)


def _delete(shelf: Shelf, name: str) -> None:
    path = shelf.find(name)
    with shelf.lock(name):
        path.unlink(missing_ok=True)
