"""``hkgdb diff``."""

from pathlib import Path
from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.commands.evaluate import labelled
from hkgdb.cli.options import Fdr, Json, Threshold, TopK
from hkgdb.cli.output import say, show_json, show_table
from hkgdb.cli.small_counts import SmallCounts

app = typer.Typer()


@app.command()
def diff(
    a: Annotated[str, typer.Argument(help="The graph to start from.")],
    b: Annotated[str, typer.Argument(help="The graph to compare with it.")],
    top_k: TopK = None,
    threshold: Threshold = None,
    fdr: Fdr = None,
    limit: Annotated[int, typer.Option(min=0, help="Edges to show of each kind of change.")] = 10,
    out: Annotated[Path | None, typer.Option(help="Write every change to this table.")] = None,
    small_counts: SmallCounts = "drop",
    json: Json = False,
) -> None:
    """Show the edges gained, lost and moved from graph A to graph B.

    Example: hkgdb diff noisy_or_ed logistic_ed --top-k 10
    """
    difference = hkgdb.diff(
        a, b, top_k=top_k, threshold=threshold, fdr=fdr, out=out, small_counts=small_counts
    )
    if json:
        rows = {change: table.to_pylist() for change, table in difference.changes.items()}
        rest = {"unchanged": difference.unchanged, "model_labelled": difference.model_labelled}
        show_json({"a": difference.a, "b": difference.b} | rows | rest)
        return
    first, second = (labelled(name, name in difference.model_labelled) for name in (a, b))
    counts = [f"{len(table):,} {change}" for change, table in difference.changes.items()]
    say(f"From {first} to {second}: {', '.join(counts)}, {difference.unchanged:,} unchanged.")
    for change, table in difference.changes.items():
        if limit and len(table):
            part = f": the largest {limit:,} of {len(table):,}" if len(table) > limit else ""
            say(f"\n{change.capitalize()}{part}")
            show_table(table[:limit].to_pylist())
