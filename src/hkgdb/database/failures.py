"""The driver's errors as ours, each with its remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

from hkgdb.core.errors import DatabaseError
from hkgdb.database.address import Address


@contextmanager
def explaining(address: Address) -> Iterator[None]:
    """Turn what the driver raises in this block into a ``DatabaseError``."""
    from neo4j.exceptions import DriverError, Neo4jError

    try:
        yield
    except Neo4jError as error:
        raise _refusal(address, error.code or "", error.message or str(error)) from error
    except DriverError as error:
        raise unreachable(address, error) from error


def unreachable(address: Address, error: Exception) -> DatabaseError:
    """The error for a server that does not answer, or no longer does."""
    if address.pid:
        return DatabaseError(
            "The local Neo4j server stopped answering. Run the command again; if that fails too, "
            "run 'hkgdb db stop' first. 'hkgdb db status' shows where its log is."
        )
    cause = str(error).partition("\n")[0].rstrip(":.")
    return DatabaseError(
        f"Cannot reach Neo4j at {address.uri}: {cause}. Start that server, correct NEO4J_URI, "
        "or unset it to use hkgdb's own."
    )


def _refusal(address: Address, code: str, message: str) -> DatabaseError:
    title = code.rpartition(".")[2]
    if title in ("DeadlockDetected", "LockClientStopped", "Outdated"):
        return DatabaseError("Another command was changing the same data. Run this one again.")
    if title in ("Unauthorized", "AuthenticationRateLimit"):
        remedy = (
            "If you changed its password, put the new one in the workspace's neo4j/account.json."
            if address.pid
            else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
        return DatabaseError(f"Neo4j at {address.uri} refused the user name or password. {remedy}")
    if title == "DatabaseNotFound":
        return DatabaseError(
            f"Neo4j at {address.uri} has no database {address.database!r}. Check NEO4J_DATABASE."
        )
    if title == "AccessMode":
        return DatabaseError("This statement writes, and the query is read-only. Add --write.")
    if "OutOfMemory" in title or title == "TransactionMemoryLimit":
        remedy = (
            "Run 'hkgdb db stop', set HKGDB_HEAP to more, such as 8g, and try again."
            if address.pid
            else "Raise its server.memory.heap.max_size."
        )
        return DatabaseError(f"Neo4j ran out of memory for this statement. {remedy}")
    return DatabaseError(f"Neo4j refused the statement: {message}")
