"""Where a Neo4j server is, and how to log in."""

import os
from dataclasses import dataclass, field

from hkgdb.core.errors import DatabaseError


@dataclass(frozen=True)
class Address:
    """``browser`` and ``pid`` are known only for the local server."""

    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None = None
    browser: str | None = None
    pid: int | None = None


def configured_address() -> Address | None:
    """The server that the ``NEO4J_*`` variables select, if any."""
    if not (uri := os.environ.get("NEO4J_URI", "").strip()):
        return None
    if "@" in uri:
        raise DatabaseError(
            "NEO4J_URI holds a user name or password. "
            "Move them to NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    return Address(
        uri if "://" in uri else f"bolt://{uri}",
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD") or None,
        os.environ.get("NEO4J_DATABASE") or None,
        os.environ.get("HKGDB_BROWSER_URL") or None,
    )
