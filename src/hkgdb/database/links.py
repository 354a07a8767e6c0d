"""Links from concepts to ontology terms, which graphs share.

A link lists in ``graphs`` those that assert it, and goes with the last of them. A link without
that list was made by hand, and loading a graph leaves it alone.
"""

from collections.abc import Iterable

from hkgdb.cypher.files import statement
from hkgdb.database.connection import Transaction
from hkgdb.database.relationships import Difference, Stored, Wanted


def stored_links(tx: Transaction, graph: str, concepts: Iterable[str]) -> list[Stored]:
    """Those that ``graph`` asserts, and all others of the concepts with these ids."""
    (row,) = tx.run(statement("read/links"), graph=graph, concepts=list(concepts))
    return [Stored(at, (concept, term), values) for at, concept, term, values in row["links"]]


def link_difference(stored: list[Stored], graph: str, asserted: Wanted) -> Difference:
    """What must change for ``graph`` to assert these links and no others."""
    from_graphs = [link for link in stored if "graphs" in link.properties]
    by_hand = {link.pair for link in stored if "graphs" not in link.properties}
    wanted: Wanted = {}
    for link in from_graphs:
        if others := [name for name in link.properties["graphs"] if name != graph]:
            wanted[link.pair] = link.properties | {"graphs": others}
    for pair, properties in asserted.items():
        if pair not in by_hand:
            others = wanted[pair]["graphs"] if pair in wanted else []
            wanted[pair] = properties | {"graphs": sorted([*others, graph])}
    gap = Difference(wanted)
    gap.compare(from_graphs)
    return gap
