"""The driver's errors as ours, each with its remedy."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from hkgdb.core.errors import DatabaseError
from hkgdb.database.account import RESET_REMEDY
from hkgdb.database.address import Address
from hkgdb.database.server import LocalServer

_FAILED_WRITES = ("TransactionLogError", "TransactionCommitFailed")
_UNREADABLE = ("DatabaseUnavailable", "StorageDamageDetected", "UnknownError")


@contextmanager
def explaining(address: Address) -> Iterator[None]:
    """Turn what the driver raises in this block into a ``DatabaseError``."""
    from neo4j.exceptions import DriverError, Neo4jError

    try:
        yield
    except Neo4jError as error:
        title, message = (error.code or "").rpartition(".")[2], error.message or str(error)
        if address.pid and (title in _FAILED_WRITES or "critical error" in message):
            raise _end_halted_server() from error
        raise _refusal(address, title, message) from error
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


def _end_halted_server() -> DatabaseError:
    """After a failed write Neo4j refuses every statement, and hangs when it is asked to stop."""
    server = LocalServer()
    server.kill()
    free = shutil.disk_usage(server.home).free >> 20
    return DatabaseError(
        f"Neo4j could not write to {server.home}, where {free:,} MB are free, and has stopped. "
        "Its graphs are whole. Free some space there, and run the command again."
    )


def _refusal(address: Address, title: str, message: str) -> DatabaseError:
    if title in ("DeadlockDetected", "LockClientStopped", "Outdated"):
        return DatabaseError("Another command was changing the same data. Run this one again.")
    if title in ("Unauthorized", "AuthenticationRateLimit"):
        remedy = RESET_REMEDY if address.pid else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        return DatabaseError(f"Neo4j at {address.uri} refused the user name or password. {remedy}")
    if address.pid and title in _UNREADABLE:
        server = LocalServer()
        return DatabaseError(
            f"The local Neo4j server failed: {message.partition('. ')[0].rstrip('.')}. "
            f"{server.home / 'logs' / 'debug.log'} says why. {server.damage_remedy}"
        )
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
