"""A connection to Neo4j. The driver is imported late: it brings in pandas, which takes a while."""

import gc
import sys
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hkgdb.core.errors import DatabaseError
from hkgdb.core.version import __version__
from hkgdb.database.address import Address, configured_address
from hkgdb.database.failures import explaining, unreachable
from hkgdb.database.server import LocalServer

if TYPE_CHECKING:
    import neo4j

Row = dict[str, Any]

CONNECT_SECONDS = 5


class Transaction:
    """Statements that take effect together or not at all."""

    def __init__(self, transaction: "neo4j.Transaction", address: Address) -> None:
        self._transaction = transaction
        self._address = address

    def run(self, cypher: str, /, **parameters: Any) -> list[Row]:
        return list(self.stream(cypher, **parameters))

    def stream(self, cypher: str, /, **parameters: Any) -> Iterator[Row]:
        """The rows as they arrive. The statement runs when the first is asked for."""
        with explaining(self._address):
            yield from _rows(self._transaction.run(cypher, parameters))


class Database:
    """Runs statements, each once: a failure is raised as a ``DatabaseError``, never retried.

    Threads may share it. ``driver`` is the Neo4j driver beneath.
    """

    def __init__(self, driver: "neo4j.Driver", address: Address) -> None:
        self.driver = driver
        self.address = address
        self.uri = address.uri
        self.browser = address.browser

    def read(self, cypher: str, /, **parameters: Any) -> list[Row]:
        """The rows of a statement. The server refuses it if it writes."""
        with self.session(read_only=True) as session:
            return list(_rows(session.run(cypher, parameters)))

    def write(self, cypher: str, /, **parameters: Any) -> list[Row]:
        """The rows of a statement that commits by itself."""
        with self.session() as session:
            return list(_rows(session.run(cypher, parameters)))

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[Transaction]:
        """A transaction that commits if the block ends well."""
        with self.session(read_only=read_only) as session:
            begun = session.begin_transaction()
            yield Transaction(begun, self.address)
            begun.commit()

    @contextmanager
    def session(self, *, read_only: bool = False) -> Iterator["neo4j.Session"]:
        """The driver's own session, for results that are streamed or profiled."""
        with (
            explaining(self.address),
            self.driver.session(
                database=self.address.database,
                default_access_mode="READ" if read_only else "WRITE",
                # In a cluster, a read then sees the writes before it.
                bookmark_manager=self.driver.execute_query_bookmark_manager,
            ) as session,
        ):
            try:
                yield session
            except KeyboardInterrupt:
                # Closing would wait for the statement to finish. A cancelled session drops its
                # connection instead, and the server then ends the transaction.
                session.__exit__(CancelledError, None, None)  # type: ignore[no-untyped-call]
                raise


def import_plain_driver() -> None:
    """Import the driver as if NumPy, pandas and Arrow were not installed, in a quarter of the time.

    It then takes no values of theirs as parameters, so this is for a command that has its
    process to itself, and never for a Python call.
    """
    hidden = [name for name in ("numpy", "pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def available() -> bool:
    """Whether a server is selected or running, so that ``connect`` would start none."""
    return bool(configured_address() or LocalServer().find())


def launch() -> None:
    """Set the local server starting, if it is the one in use, and return at once."""
    if not configured_address():
        LocalServer().launch()


@contextmanager
def connect(address: Address | None = None) -> Iterator[Database]:
    """The server that ``NEO4J_URI`` selects, or else the local one, started if need be."""
    if not address:
        launch()
    import neo4j  # While the server starts.

    address = address or configured_address() or LocalServer().start(browser=False)
    try:
        driver = neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password) if address.password else None,
            user_agent=f"hkgdb/{__version__}",
            connection_timeout=CONNECT_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (ValueError, neo4j.exceptions.ConfigurationError) as error:
        raise DatabaseError(
            f"NEO4J_URI is {address.uri!r}. Give an address such as bolt://localhost:7687."
        ) from error
    with driver:
        database = Database(driver, address)
        try:
            with explaining(address):
                driver.verify_connectivity()
        except (ValueError, OSError) as error:
            raise unreachable(address, error) from error
        yield database


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Rows are many small containers without cycles; searching them takes a fifth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _rows(result: "neo4j.Result") -> Iterator[Row]:
    keys = result.keys()
    return (dict(zip(keys, tuple.__iter__(record), strict=True)) for record in result)
