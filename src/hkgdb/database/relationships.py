"""The relationships of one type: what is stored, how it differs from what is wanted, and the
statements that close the gap."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from sys import intern
from typing import NamedTuple, Self, TypeVar

from hkgdb.cypher.files import statement
from hkgdb.database.connection import Transaction
from hkgdb.database.schema import Properties

BATCH = 50_000
_SHARED_TYPES = ("IS_A", "MAPS_TO")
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
    """It starts with all that is wanted as ``added``, and is then compared with what is stored.

    Those ``changed`` have their new properties, where None removes one.
    """

    added: Wanted = field(default_factory=dict)
    changed: list[Stored] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.added) + len(self.changed) + len(self.removed)

    def compare(self, stored: Iterable[Stored]) -> Self:
        """Only their ids are kept, so a large graph is never in memory twice."""
        for element, pair, old in stored:
            new = self.added.pop(pair, None)
            if new is None:
                self.removed.append(element)
            elif new != old:
                complete = new if old.keys() <= new.keys() else dict.fromkeys(old) | new
                self.changed.append(Stored(element, pair, complete))
        return self


def stored_relationships(tx: Transaction, graph: str) -> Iterator[tuple[str, list[Stored]]]:
    """A graph's relationships, those of one type and start node at a time.

    Parents and links to terms are shared, and are not among them.
    """
    for fan in tx.stream(statement("read/relationships"), graph=graph):
        start = fan["start"]
        yield fan["type"], [Stored(at, (start, intern(end)), row) for at, end, row in fan["rows"]]


def apply_difference(tx: Transaction, graph: str, relationship_type: str, gap: Difference) -> None:
    for elements in batches(gap.removed):
        tx.run(statement("load/delete_relationships"), elements=elements)
    for changes in batches(gap.changed):
        elements = [change.element for change in changes]
        rows = [change.properties for change in changes]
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
        graph=None if relationship_type in _SHARED_TYPES else graph,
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
