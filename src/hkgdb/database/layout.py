"""A graph as the nodes and relationships that stand for it in Neo4j."""

import pandas as pd

from hkgdb.core.concepts import KINDS, Kind, concept_id
from hkgdb.core.errors import InputError, listing
from hkgdb.core.graph import Graph
from hkgdb.database.concepts import concepts_of
from hkgdb.database.connection import without_cycle_collection
from hkgdb.database.drafts import DRAFT_PREFIX
from hkgdb.database.properties import dataset_properties, graph_properties
from hkgdb.database.relationships import Wanted
from hkgdb.database.schema import EDGE_TYPES, graph_id
from hkgdb.database.table_rows import row_properties
from hkgdb.database.writing import Layout
from hkgdb.vocabulary.vocabulary import Vocabulary

Ids = dict[str, str]


@without_cycle_collection()
def layout_of(graph: Graph, vocabulary: Vocabulary | None = None) -> Layout:
    """Neo4j Community checks little, so what would not come back whole is refused here."""
    if graph.name.startswith(DRAFT_PREFIX):
        raise InputError(f"Names that start with {DRAFT_PREFIX!r} are reserved. Choose another.")
    ids = {kind: _concept_ids(graph, kind) for kind in KINDS}
    dataset = graph.provenance.dataset
    datasets = [dataset_properties(dataset)] if dataset else []
    return Layout(
        name=graph.name,
        node=graph_properties(graph),
        datasets=datasets,
        concepts=concepts_of({kind: list(ids[kind]) for kind in KINDS}, vocabulary),
        relationships={
            EDGE_TYPES[graph.kind]: _pairs(
                graph.name, graph.edges, disease=ids["disease"], symptom=ids["symptom"]
            ),
            "OCCURS_WITH": _pairs(
                graph.name, graph.comorbidities, disease=ids["disease"], other=ids["disease"]
            ),
            "COVERS": _covers(graph, "disease", ids) | _covers(graph, "symptom", ids),
            "LEARNED_FROM": {
                (graph_id(graph.name), node["id"]): {"graph": graph.name} for node in datasets
            },
        },
        links=_links(graph.links, ids),
    )


def _concept_ids(graph: Graph, kind: Kind) -> Ids:
    names = graph.concepts(kind)["name"]
    ids = pd.Series([concept_id(kind, name) for name in names], index=names.index)
    if ids.duplicated().any():
        twice = listing(map(repr, names[ids.duplicated(keep=False)]))
        raise InputError(f"{graph.name!r} has one {kind} under several names: {twice}. Merge them.")
    return dict(zip(names, ids, strict=True))


def _pairs(graph: str, table: pd.DataFrame, **ends: Ids) -> Wanted:
    """A relationship for each row, between the concepts in the two columns of ``ends``."""
    columns = []
    for column, ids in ends.items():
        names = table[column].tolist()
        if unknown := set(names) - ids.keys():
            offenders = listing(sorted(map(repr, unknown)))
            raise InputError(f"{graph!r} has edges to concepts that it does not list: {offenders}.")
        columns.append([ids[name] for name in names])
    rows = row_properties(table.drop(columns=list(ends)), graph=graph)
    wanted = dict(zip(zip(*columns, strict=True), rows, strict=True))
    if len(wanted) < len(table):
        twice = table.loc[table.duplicated(list(ends)), list(ends)].agg(" -> ".join, axis=1)
        raise InputError(f"{graph!r} has these pairs more than once: {listing(twice)}.")
    return wanted


def _covers(graph: Graph, kind: Kind, ids: dict[Kind, Ids]) -> Wanted:
    rows = row_properties(graph.concepts(kind), graph=graph.name)
    return {
        (graph_id(graph.name), ids[kind][row["name"]]): row | {"position": position}
        for position, row in enumerate(rows)
    }


def _links(links: pd.DataFrame, ids: dict[Kind, Ids]) -> Wanted:
    ends = ["kind", "concept", "term"]
    pairs = [(concept_id(kind, concept), term) for kind, concept, term in links[ends].to_numpy()]
    covered = {*ids["disease"].values(), *ids["symptom"].values()}
    if unknown := {concept for concept, _ in pairs} - covered:
        raise InputError(f"The graph links concepts that it does not list: {listing(unknown)}.")
    return dict(zip(pairs, row_properties(links.drop(columns=ends)), strict=True))
