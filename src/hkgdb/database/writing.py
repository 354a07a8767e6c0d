"""Replacing or removing one graph in Neo4j, all or nothing. Only what differs is written."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hkgdb.cypher.files import statement
from hkgdb.database.concepts import Concepts, StoredNodes, merge_nodes
from hkgdb.database.connection import Database, Transaction, without_cycle_collection
from hkgdb.database.drafts import delete_drafts, stage_draft, swap_draft
from hkgdb.database.properties import timeless
from hkgdb.database.relationships import Difference, Wanted, apply_difference, stored_relationships
from hkgdb.database.schema import DRAFTS_ID, EDGE_TYPES, Properties, graph_id, lock, writing

if TYPE_CHECKING:
    from hkgdb.core.graph import Graph
    from hkgdb.vocabulary.vocabulary import Vocabulary

MOST_EDGES_AT_ONCE = 150_000


@dataclass(frozen=True)
class Layout:
    """A graph as nodes and relationships. With only a name, that of a graph that is not there."""

    name: str
    node: Properties = field(default_factory=dict)
    datasets: list[Properties] = field(default_factory=list)
    concepts: Concepts = field(default_factory=Concepts)
    relationships: dict[str, Wanted] = field(default_factory=dict)
    links: Wanted = field(default_factory=dict)


@dataclass(frozen=True)
class Changes:
    """Counts of edges, and whether anything at all, provenance included, had to be written."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    written: bool = False


def write_graph(db: Database, graph: "Graph", vocabulary: "Vocabulary | None" = None) -> Changes:
    """Make the graph of this name in Neo4j equal to ``graph``, under the vocabulary's hierarchy."""
    from hkgdb.database.layout import layout_of

    return write_layout(db, layout_of(graph, vocabulary))


def remove_graph(db: Database, name: str) -> Changes:
    """Remove a graph, with the concepts and the dataset that nothing else uses."""
    return write_layout(db, Layout(name))


@without_cycle_collection()
def write_layout(db: Database, layout: Layout) -> Changes:
    with writing(db) as tx:
        deleted = 0 if layout.node else _delete_edges(tx, layout.name)
        stored, gaps = _compare(tx, layout)
        concepts = layout.concepts.outdated(stored)
        old = stored.properties.get(graph_id(layout.name), {})
        written = bool(deleted or gaps or concepts) or timeless(old) != timeless(layout.node)
        edges = {key: gap for key, gap in gaps.items() if key in EDGE_TYPES.values()}
        staged = sum(map(len, edges.values())) > MOST_EDGES_AT_ONCE
        datasets = layout.datasets if "LEARNED_FROM" in gaps else []
        terms = [term for _, term in gaps["MAPS_TO"].added] if "MAPS_TO" in gaps else []
        if staged:
            with db.transaction() as first:
                merge_nodes(first, concepts, datasets, terms)
            draft = stage_draft(db, edges)
        if written and layout.node:  # It comes first: its lock keeps readers out until the commit.
            tx.run(statement("load/set_graph"), properties=layout.node)
        if staged:
            swap_draft(tx, draft, layout.name, edges)
        else:
            merge_nodes(tx, concepts, datasets, terms)
        for relationship_type, gap in gaps.items():
            if not (staged and relationship_type in edges):
                apply_difference(tx, layout.name, relationship_type, gap)
        if not layout.node:
            tx.run(statement("load/delete_graph"), id=graph_id(layout.name))
        if any(gap.removed for gap in gaps.values()):
            tx.run(statement("load/delete_unused_nodes"))
    if staged or DRAFTS_ID in stored.properties:
        delete_drafts(db)
    return Changes(
        added=sum(len(gap.added) for gap in edges.values()),
        changed=sum(len(gap.changed) for gap in edges.values()),
        removed=deleted + sum(len(gap.removed) for gap in edges.values()),
        written=written,
    )


def _delete_edges(tx: Transaction, graph: str) -> int:
    """The quick way to drop a graph. One too large for it is left to go through a draft."""
    lock(tx, [graph_id(graph)])
    (row,) = tx.run(statement("load/delete_edges"), graph=graph, most=MOST_EDGES_AT_ONCE)
    return row["deleted"]


def _compare(tx: Transaction, layout: Layout) -> tuple[StoredNodes, dict[str, Difference]]:
    """The nodes that the graph touches, and the gap for each type of relationship that has one."""
    gaps = {key: Difference(wanted.copy()) for key, wanted in layout.relationships.items()}
    ids = [graph_id(layout.name), DRAFTS_ID, *layout.concepts.names]
    for key, fan in stored_relationships(tx, layout.name):
        gaps.setdefault(key, Difference()).compare(fan)
        if key == "COVERS":  # A concept that the graph no longer has loses the graph's links.
            ids += [cover.pair[1] for cover in fan]
    stored = StoredNodes(tx, ids)
    gaps["MAPS_TO"] = stored.link_difference(layout.name, layout.links)
    gaps["IS_A"] = layout.concepts.parent_difference(stored)
    return stored, {key: gap for key, gap in gaps.items() if gap}
