"""``hkgdb cohort``: one module per subcommand, each with a Typer named ``app``."""

import typer

from hkgdb.cli.discovery import add_commands

app = typer.Typer(name="cohort", help="Find and judge patient cohorts.", no_args_is_help=True)
add_commands(app, __name__)
