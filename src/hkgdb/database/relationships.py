"""The relationships of one type: what is stored, how it differs from what is wanted, and the
statements that close the gap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from hkgdb.cypher.files import statement
from hkgdb.database.connection import Transaction
from hkgdb.database.schema import Properties

BATCH = 50_000
_USUAL = ("importance", "rank", "cooccurrences")

Pair = tuple[str, str]
Wanted = dict[Pair, Properties]
Item = TypeVar("Item")


class Stored(NamedTuple):
    """A relationship in Neo4j: its element id, and the ids of its two nodes."""

    element: str
    pair: Pair
    properties: Properties


@dataclass
class Difference:
    added: Wanted = field(default_factory=dict)
    changed: list[tuple[Stored, Properties]] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.added) + len(self.changed) + len(self.removed)


def stored_relationships(tx: Transaction, graph: str) -> dict[str, list[Stored]]:
    """A graph's relationships by type. Links to terms are shared, and are not among them."""
    stored: dict[str, list[Stored]] = defaultdict(list)
    for fan in tx.run(statement("read/relationships"), graph=graph):
        start = fan["start"]
        stored[fan["type"]] += [Stored(at, (start, end), row) for at, end, row in fan["rows"]]
    return stored


def difference(stored: Sequence[Stored], wanted: Wanted) -> Difference:
    gap = Difference(added=wanted.copy())
    for old in stored:
        new = gap.added.pop(old.pair, None)
        if new is None:
            gap.removed.append(old.element)
        elif new != old.properties:
            gap.changed.append((old, new))
    return gap


def apply_difference(tx: Transaction, graph: str, relationship_type: str, gap: Difference) -> None:
    for elements in batches(gap.removed):
        tx.run(statement("load/delete_relationships"), elements=elements)
    for changes in batches(gap.changed):
        elements = [old.element for old, _ in changes]
        rows = [dict.fromkeys(old.properties) | new for old, new in changes]
        tx.run(statement("load/update_relationships"), elements=elements, **_columns(rows))
    for added in batches(list(gap.added.items())):
        create_relationships(tx, graph, relationship_type, added)


def create_relationships(
    tx: Transaction, graph: str, relationship_type: str, added: Sequence[tuple[Pair, Properties]]
) -> None:
    positions: dict[str, int] = {}
    starts = [positions.setdefault(start, len(positions)) for (start, _), _ in added]
    ends = [positions.setdefault(end, len(positions)) for (_, end), _ in added]
    tx.run(
        # Before Neo4j 5.26 a type cannot be a parameter. It is always one of the schema's own.
        statement("load/create_relationships").replace("HAS_SYMPTOM", relationship_type),
        graph=None if relationship_type == "MAPS_TO" else graph,
        ids=list(positions),
        starts=starts,
        ends=ends,
        **_columns([row for _, row in added]),
    )


def batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))


def _columns(rows: Sequence[Properties]) -> dict[str, list[object]]:
    """The usual numbers as lists, which Neo4j takes in faster than a map for each row."""
    columns = {key: [row.get(key) for row in rows] for key in _USUAL}
    keys = set().union(*rows) - {"graph", *_USUAL}
    further = [{key: row.get(key) for key in keys} for row in rows] if keys else []
    return {**columns, "further": list(further)}
