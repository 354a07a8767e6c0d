"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of every random choice.")]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Do the work on the Dask cluster of this scheduler."),
]

TopK = Annotated[int | None, typer.Option(help="Choose each disease's K most important edges.")]
Threshold = Annotated[float | None, typer.Option(help="Choose edges of at least this importance.")]
MatchReference = Annotated[
    bool,
    typer.Option(
        "--match-reference", help="Choose as many edges per disease as the reference has."
    ),
]
Fdr = Annotated[float | None, typer.Option(help="Choose edges at this false discovery rate.")]
