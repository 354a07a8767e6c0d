"""``hkgdb db``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import hkgdb
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_facts, show_json

app = typer.Typer(name="db", help="The local Neo4j server and its Browser.", no_args_is_help=True)


@app.command()
def start(json: Json = False) -> None:
    """Start the local server and leave it running. Other commands do this when they need it.

    Example: hkgdb db start
    """
    _show(hkgdb.db.start(), json)


@app.command()
def stop(json: Json = False) -> None:
    """Stop the local server. Its graphs stay.

    Example: hkgdb db stop
    """
    stopped = hkgdb.db.stop()
    if json:
        show_json({"stopped": stopped})
    else:
        say("Neo4j has stopped." if stopped else "The local Neo4j server was not running.")


@app.command()
def status(json: Json = False) -> None:
    """Show which server commands use, and whether it runs.

    Example: hkgdb db status --json
    """
    _show(hkgdb.db.status(), json)


@app.command()
def credentials(json: Json = False) -> None:
    """Show the local server's address and password, for Browser or another client.

    Example: hkgdb db credentials --json
    """
    _show(hkgdb.db.credentials(), json)


@app.command()
def reset_password(json: Json = False) -> None:
    """Restart the local server with a new password. Its graphs stay; other users of it go.

    Example: hkgdb db reset-password
    """
    _show(hkgdb.db.reset_password(), json)


@app.command()
def browser(
    open: Annotated[bool, typer.Option(help="Open the page, or only print its address.")] = True,
    json: Json = False,
) -> None:
    """Open Neo4j Browser, where a guide shows you around the loaded graphs.

    Example: hkgdb db browser
    """
    address = hkgdb.db.browser(open=open)
    if json:
        show_json({"browser": address})
        return
    say(f"Neo4j Browser: {address}")
    if hkgdb.db.status().local:
        say("Log in as neo4j, with the password that 'hkgdb db credentials' shows.")


@app.command()
def guide(
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    jar: Annotated[bool, typer.Option("--jar", help="Also write a Browser that has them.")] = False,
    json: Json = False,
) -> None:
    """Write Browser's guide, style and favourites as files, for use with another server.

    Example: hkgdb db guide --out browser-files
    """
    files = hkgdb.db.guide(out, jar=jar)
    if json:
        show_json({"files": files})
    else:
        say(f"Wrote {len(files)} files to {out}.")


def _show(result: Any, json: bool) -> None:
    if json:
        show_json(result)
        return
    facts = asdict(result)
    facts.pop("running", None)  # The state says so.
    show_facts({name: str(v) if name == "pid" else v for name, v in facts.items() if v is not None})
