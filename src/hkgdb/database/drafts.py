"""Changes too large for one transaction's memory.

New edges are written in batches under a draft's name, which no graph has. One transaction then
gives them the graph's name and the old edges a draft's, which costs one property an edge. Drafts
are deleted afterwards, or by the next writer if this one is killed.
"""

import secrets

from hkgdb.core.progress import progress
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Database, Transaction
from hkgdb.database.relationships import BATCH, Difference, batches, create_relationships
from hkgdb.database.schema import DRAFTS_ID, writing

DRAFT_PREFIX = "~draft/"


def stage_draft(db: Database, differences: dict[str, Difference]) -> str:
    """Write the added and changed edges as a draft, and return its name."""
    draft = DRAFT_PREFIX + secrets.token_hex(4)
    db.write(statement("load/mark_drafts"), id=DRAFTS_ID)
    total = sum(len(gap.added) + len(gap.changed) for gap in differences.values())
    with progress("Writing edges", total) as advance:
        for edge_type, gap in differences.items():
            edges = [*gap.added.items(), *((one.pair, one.properties) for one in gap.changed)]
            for batch in batches(edges):
                with db.transaction() as tx:
                    create_relationships(tx, draft, edge_type, batch)
                advance(len(batch))
    return draft


def swap_draft(tx: Transaction, draft: str, graph: str, differences: dict[str, Difference]) -> None:
    """Put a staged draft in the place of the removed and changed edges."""
    for gap in differences.values():
        for elements in batches([*gap.removed, *(one.element for one in gap.changed)]):
            tx.run(statement("load/reassign_relationships"), elements=elements, graph=DRAFT_PREFIX)
    tx.run(statement("load/promote_draft"), draft=draft, graph=graph)


def delete_drafts(db: Database) -> None:
    """Delete the edges of every draft, and the nodes that only they used."""
    with writing(db) as tx:
        deleted = BATCH
        while deleted == BATCH:
            (row,) = db.write(statement("load/delete_drafts"), prefix=DRAFT_PREFIX, batch=BATCH)
            deleted = row["deleted"]
        tx.run(statement("load/delete_unused_nodes"))
        tx.run(statement("load/delete_graph"), id=DRAFTS_ID)
