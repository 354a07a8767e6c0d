"""``hkgdb db``: the local Neo4j server, and Neo4j Browser."""

import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hkgdb.core.errors import DatabaseError
from hkgdb.database.address import Address, configured_address
from hkgdb.database.connection import connect
from hkgdb.database.guide import browser_files, write_browser_jar
from hkgdb.database.jars import SERVER_VERSION, fetch_jars
from hkgdb.database.schema import FORMAT_VERSION, upgrade
from hkgdb.database.server import LocalServer
from hkgdb.database.settings import USUAL_PORTS, browser_settings, settings_file
from hkgdb.storage.files import StrPath, replacing


@dataclass(frozen=True, kw_only=True)
class Status:
    """The server that commands use: the ``local`` one, or the one that ``NEO4J_URI`` selects."""

    local: bool
    state: Literal["running", "starting", "stopped", "unreachable"]
    running: bool = False
    uri: str | None = None
    browser: str | None = None
    pid: int | None = None
    version: str | None = None
    folder: Path | None = None
    log: Path | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Credentials:
    """What another client needs to log in to the local server."""

    uri: str
    username: str
    password: str | None
    browser: str | None
    pid: int | None


def start() -> Status:
    """Start the workspace's server, fetching Neo4j first if need be, and leave it running."""
    server = LocalServer()
    server.start()
    return _local_status(server)


def stop() -> bool:
    """Stop the workspace's server; its graphs stay. False if it was not running."""
    return LocalServer().stop()


def status() -> Status:
    """The state of the server that commands use. Starts nothing."""
    address = configured_address()
    return _other_status(address) if address else _local_status(LocalServer())


def credentials() -> Credentials:
    """The address and password of the workspace's server, which is started if need be."""
    found = LocalServer().start()
    return Credentials(found.uri, found.username, found.password, found.browser, found.pid)


def reset_password() -> Credentials:
    """Restart the workspace's server with a new password, when the old one is lost or changed.

    The graphs stay. Any further users that you created in Neo4j go.
    """
    LocalServer().reset_password()
    return credentials()


def browser(*, open: bool = True) -> str:
    """The address of Neo4j Browser, which is opened in the web browser unless ``open`` is off."""
    address = configured_address() or LocalServer().start()
    if not address.browser:
        raise DatabaseError(
            f"NEO4J_URI selects {address.uri}, and hkgdb does not know where its Browser is. "
            "Set HKGDB_BROWSER_URL, for example to http://localhost:7474/browser/."
        )
    # Queries in Browser cannot ask for an upgrade. The local database is asked only once.
    checked = LocalServer().home / "data" / f"format-{FORMAT_VERSION}"
    if not (address.pid and checked.exists()):
        with suppress(DatabaseError, OSError), connect(address) as db:
            upgrade(db)
            if address.pid:
                checked.touch()
    if open:
        webbrowser.open(address.browser)
    return address.browser


def guide(out: StrPath, *, jar: bool = False) -> list[Path]:
    """Write the guide, style and favourites to the folder ``out``, for another server's Browser.

    jar:
        Also write ``neo4j-browser.jar``: Browser with these files in it, for that server to serve,
        and ``neo4j.conf``, the settings to add to that server's.
    """
    files = {Path(out, name): text for name, text in browser_files().items()}
    if jar:
        files[Path(out, "neo4j.conf")] = settings_file(browser_settings(USUAL_PORTS))
    for path, text in files.items():
        with replacing(path) as draft:
            draft.write_bytes(text.encode())
    if not jar:
        return list(files)
    return [*files, write_browser_jar(fetch_jars()[1], Path(out, "neo4j-browser.jar"))]


def _local_status(server: LocalServer) -> Status:
    if not (found := server.find()):
        return Status(local=True, state="stopped", folder=server.home, log=server.log)
    address, ready = server.address(found), server.ready()
    return Status(
        local=True,
        state="running" if ready else "starting",
        running=ready,
        uri=address.uri,
        browser=address.browser,
        pid=address.pid,
        version=SERVER_VERSION,
        folder=server.home,
        log=server.log,
    )


def _other_status(address: Address) -> Status:
    try:
        with connect(address) as db:
            agent = db.driver.get_server_info().agent
    except DatabaseError as error:
        return Status(local=False, state="unreachable", uri=address.uri, problem=str(error))
    return Status(
        local=False,
        state="running",
        running=True,
        uri=address.uri,
        browser=address.browser,
        version=agent.partition("/")[2],
    )
