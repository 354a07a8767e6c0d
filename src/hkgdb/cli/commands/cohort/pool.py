"""``hkgdb cohort pool``."""

from pathlib import Path
from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.commands.cohort.score import RunPaths, TopicName
from hkgdb.cli.options import Json, Seed
from hkgdb.cli.output import say, show_json

app = typer.Typer()


@app.command()
def pool(
    run: RunPaths,
    out: Annotated[Path, typer.Option(help="The table of topics and patients to write.")],
    size: Annotated[int, typer.Option(help="Patients to draw for each topic and run.")] = 45,
    depth: Annotated[int, typer.Option(help="Draw from this many of a run's best.")] = 1000,
    seed: Seed = 0,
    topic: TopicName = None,
    truth: Annotated[
        Path | None, typer.Option(help="Judge the pool by these complete qrels, and write qrels.")
    ] = None,
    json: Json = False,
) -> None:
    """Draw the patients to judge: a rank-stratified sample of each run, merged and shuffled.

    Example: hkgdb cohort pool --run runs --out pool.csv
    """
    pooled = hkgdb.cohort.pool(
        run=run, out=out, size=size, depth=depth, seed=seed, topic=topic, truth=truth
    )
    sizes = pooled.groupby("topic", sort=False).size()
    if json:
        per_topic = sizes.reset_index(name="patients")
        show_json({"out": out, "patients": len(pooled), "per_topic": per_topic})
    else:
        say(
            f"Wrote {len(pooled):,} patients for {len(sizes):,} topics to {out}: "
            f"{sizes.min():,} to {sizes.max():,} a topic."
        )
