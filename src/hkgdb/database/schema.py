"""How graphs lie in Neo4j: the types, the indexes, the format version and the locks."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import asdict
from typing import Any

from hkgdb.core.errors import DatabaseError
from hkgdb.core.provenance import Provenance
from hkgdb.core.scores import with_score
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Database, Row, Transaction
from hkgdb.storage.format_versions import check_format_version

FORMAT_VERSION = 2
STORE_ID = "hkgdb:store"
DRAFTS_ID = "hkgdb:drafts"  # This node is there while there may be drafts.
EDGE_TYPES = {"learned": "HAS_SYMPTOM", "reference": "KNOWN_SYMPTOM"}

Properties = dict[str, Any]


def graph_id(name: str) -> str:
    return f"graph:{name}"


def topic_set_id(name: str) -> str:
    return f"topics:{name}"


def own_nodes(db: Database) -> dict[str, Row]:
    """The Store's and the graphs', by id. A database of a later hkgdb is refused."""
    rows = {row["node"].get("id"): row for row in db.read(statement("read/graphs"))}
    if STORE_ID in rows:
        _is_outdated(db, rows[STORE_ID]["node"])
    return rows


def is_set_up(db: Database) -> bool:
    """Whether hkgdb has written here before."""
    return STORE_ID in own_nodes(db)


def upgrade(db: Database) -> None:
    """Bring an earlier hkgdb's database up to date. It writes, so no lock may be held."""
    rows = own_nodes(db)
    if not (store := rows.pop(STORE_ID, None)) or not _is_outdated(db, store["node"]):
        return
    graphs = []
    for id_, row in rows.items():
        stated = {field: row["node"].get(field) for field in ("model", "description")}
        score = with_score(Provenance(**stated)).score
        graphs.append({"id": id_, "score": score and asdict(score)})
    ids = {"id": STORE_ID, "drafts": DRAFTS_ID}
    db.write(statement("load/upgrade"), format_version=FORMAT_VERSION, graphs=graphs, **ids)


def lock(tx: Transaction, ids: Iterable[str]) -> Row | None:
    """How many of these nodes are now ``locked``, and the ``format_version``, if there is one."""
    return next(iter(tx.run(statement("load/lock"), ids=sorted(ids), store=STORE_ID)), None)


@contextmanager
def writing(db: Database) -> Iterator[Transaction]:
    """A transaction that waits for every other writer of hkgdb, on whichever machine."""
    while True:
        with _locking(db, [STORE_ID]) as (tx, locked):
            if locked:
                yield tx
                return
        _set_up(db)


def holding(db: Database, *graphs: str) -> AbstractContextManager[None]:
    """Keep these graphs as they are for the length of the block."""
    return holding_nodes(db, *map(graph_id, graphs))


@contextmanager
def holding_nodes(db: Database, *ids: str) -> Iterator[None]:
    """Keep what hangs from these nodes as it is for the length of the block.

    Neo4j has no snapshots: without the lock, a reader could see part of a load's commit.
    """
    with ExitStack() as held:
        # An account that may only read can take no lock, and goes on without.
        with suppress(DatabaseError):
            held.enter_context(_locking(db, ids))
        yield


@contextmanager
def _locking(db: Database, ids: Sequence[str]) -> Iterator[tuple[Transaction, int]]:
    """A transaction in an up-to-date database, and how many of these nodes it holds."""
    while True:
        with db.transaction() as tx:
            if not (found := lock(tx, ids)) or not _is_outdated(db, found):
                yield tx, found["locked"] if found else 0
                return
        upgrade(db)


def _set_up(db: Database, attempts: int = 4) -> None:
    *definitions, await_indexes = statement("load/create_schema").split(";")
    for attempt in range(1, attempts + 1):
        try:
            with db.transaction() as tx:
                for definition in definitions:
                    tx.run(definition)
            break
        except DatabaseError:  # Two first loads at once may define the same index.
            if attempt == attempts:
                raise
            time.sleep(0.1 * attempt)
    db.write(await_indexes)
    db.write(statement("load/create_store"), id=STORE_ID, format_version=FORMAT_VERSION)


def _is_outdated(db: Database, store: Properties) -> bool:
    check_format_version(f"The database at {db.uri}", store["format_version"], FORMAT_VERSION)
    return store["format_version"] < FORMAT_VERSION
