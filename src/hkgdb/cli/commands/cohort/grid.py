"""``hkgdb cohort grid``."""

from pathlib import Path
from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.commands.cohort.index import IndexName
from hkgdb.cli.options import Json, Scheduler
from hkgdb.cli.output import say, show_json

app = typer.Typer()


@app.command()
def grid(
    index: IndexName,
    topics: Annotated[Path, typer.Option(help="A table with topic, text and form (A, B or C).")],
    out: Annotated[Path, typer.Option(help="The folder for the TREC .run files.")],
    top: Annotated[int, typer.Option(help="The most patients per topic in a run.")] = 1000,
    enhanced: Annotated[
        bool, typer.Option("--enhanced", help="Add the enhanced model's 12 runs.")
    ] = False,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Write the 48 runs: every form, subset, aggregate and plain model.

    Example: hkgdb cohort grid --index clinic --topics topics.csv --out runs
    """
    runs = hkgdb.cohort.grid(
        index=index, topics=topics, out=out, top=top, enhanced=enhanced, scheduler=scheduler
    )
    if json:
        show_json(runs)
    else:
        say(f"Wrote {len(runs)} runs to {out}, such as {runs['run'][0]}.run.")
