"""A graph from Neo4j, as it was written."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from hkgdb.core.concepts import KINDS
from hkgdb.core.graph import Graph
from hkgdb.database.catalogue import LoadedGraph, find_loaded
from hkgdb.database.concepts import StoredNodes, kind_of
from hkgdb.database.connection import Database, Transaction, without_cycle_collection
from hkgdb.database.relationships import Stored, stored_relationships
from hkgdb.database.schema import EDGE_TYPES, holding
from hkgdb.database.table_rows import table_from


@without_cycle_collection()
def read_graph(db: Database, name: str) -> Graph:
    """The loaded graph of this name, once any load of it has committed."""
    with holding(db, name), db.transaction(read_only=True) as tx:
        return _graph(tx, find_loaded(db, name))


def _graph(tx: Transaction, loaded: LoadedGraph) -> Graph:
    name, types = loaded.name, loaded.columns
    stored: dict[str, list[Stored]] = defaultdict(list)
    for relationship_type, fan in stored_relationships(tx, name):
        stored[relationship_type] += fan
    covers = sorted(stored["COVERS"], key=lambda cover: cover.properties["position"])
    names = {cover.pair[1]: cover.properties["name"] for cover in covers}
    diseases, symptoms = (
        table_from(types[f"{kind}s"], [c.properties for c in covers if kind_of(c.pair[1]) == kind])
        for kind in KINDS
    )
    edges = _pairs(types["edges"], stored[EDGE_TYPES[loaded.kind]], names, "symptom")
    comorbidities = _pairs(types["comorbidities"], stored["OCCURS_WITH"], names, "other")
    return Graph(
        name=name,
        kind=loaded.kind,
        edges=edges.sort_values(["disease", "rank", "symptom"], ignore_index=True),
        diseases=diseases,
        symptoms=symptoms,
        provenance=loaded.provenance,
        links=_links(types["links"], StoredNodes(tx, names).relationships["MAPS_TO"], names, name),
        comorbidities=comorbidities.sort_values(["disease", "other"], ignore_index=True),
    )


def _pairs(
    types: Mapping[str, str], stored: list[Stored], names: Mapping[str, str], end: str
) -> pd.DataFrame:
    covered = [one for one in stored if one.pair[0] in names and one.pair[1] in names]
    return table_from(
        types,
        [one.properties for one in covered],
        disease=(names[one.pair[0]] for one in covered),
        **{end: (names[one.pair[1]] for one in covered)},
    )


def _links(
    types: Mapping[str, str], stored: list[Stored], names: Mapping[str, str], graph: str
) -> pd.DataFrame:
    """The graph's own links, and those made by hand for its concepts."""
    links = [
        link
        for link in sorted(stored, key=lambda link: link.pair)
        if graph in link.properties.get("graphs", [graph])
    ]
    return table_from(
        types,
        [link.properties for link in links],
        kind=(kind_of(link.pair[0]) for link in links),
        concept=(names[link.pair[0]] for link in links),
        term=(link.pair[1] for link in links),
    )
