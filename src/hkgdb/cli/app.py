"""The ``hkgdb`` command: gathers the commands, and turns errors into messages."""

import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from hkgdb.cli.discovery import add_commands
from hkgdb.cli.output import NoticeHandler, progress_bar, say
from hkgdb.cli.process import tune_process
from hkgdb.core.errors import HkgdbError, explained
from hkgdb.core.progress import showing_progress
from hkgdb.core.version import __version__


def application(words: Sequence[str] = ()) -> typer.Typer:
    """Every command, or those that a command line of these words needs."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_options)
    add_commands(app, "hkgdb.cli.commands", words)
    return app


def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Learn disease-to-symptom graphs from health records, in Neo4j and RDF.

    Start with: hkgdb load --graph noisy_or_ed
    """
    if version:
        say(f"hkgdb {__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit."""
    if arguments is None:  # The process is ours.
        tune_process()
    app = application(sys.argv[1:] if arguments is None else arguments)
    sys.stderr = sys.stderr or io.StringIO()  # It is None if the caller has closed it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every terminal has every letter.
    # A terminated command unwinds like an interrupted one, and so removes its drafts.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    if "_HKGDB_COMPLETE" in os.environ:  # The shell is asking what the Tab key may add.
        from hkgdb.cli.completion import complete_names

        complete_names(app)
    notices = logging.getLogger("hkgdb")
    notices.setLevel(logging.DEBUG if sys.stderr.isatty() else logging.INFO)
    notices.handlers = [NoticeHandler()]
    try:
        with showing_progress(progress_bar):
            app(arguments, prog_name="hkgdb")
    except (HkgdbError, OSError, MemoryError) as error:
        notices.error("Error: %s", _message(error))
        sys.exit(1)


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "The job does not fit in memory. Close other programs, or use a larger machine."
    return explained(error) if isinstance(error, OSError) else str(error)
