"""``hkgdb cohort``: one module per subcommand, each with a Typer named ``app``."""

import typer

app = typer.Typer(name="cohort", help="Find and judge patient cohorts.")
