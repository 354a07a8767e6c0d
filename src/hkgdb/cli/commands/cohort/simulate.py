"""``hkgdb cohort simulate``."""

from pathlib import Path
from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.options import Json, Seed
from hkgdb.cli.output import say, show_json

app = typer.Typer()


@app.command()
def simulate(
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
    patients: Annotated[int, typer.Option(help="How many patients to simulate.")] = 2000,
    seed: Seed = 0,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over a collection in the folder.")
    ] = False,
    json: Json = False,
) -> None:
    """Write a simulated test collection: documents, 56 topics, and who truly meets each.

    Example: hkgdb cohort simulate --out collection
    """
    made = hkgdb.cohort.simulate(out=out, patients=patients, seed=seed, replace=replace)
    if json:
        show_json(made)
        return
    counts = made.relevant.values()
    say(f"Simulated {made.patients:,} patients with {made.documents:,} documents.")
    say(f"Each of the {len(counts)} topics is met by {min(counts):,} to {max(counts):,} of them.")
    say(f"Wrote {', '.join(file.name for file in made.files)} in {out}.")
