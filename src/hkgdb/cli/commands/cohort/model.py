"""``hkgdb cohort model``."""

from pathlib import Path
from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_json
from hkgdb.cli.small_counts import SmallCounts
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME

app = typer.Typer()

Scores = Annotated[
    Path, typer.Option(help="A table with topic, form, subset, aggregate, model and bpref.")
]
Features = Annotated[Path, typer.Option(help="A table with topic and the six features, 0 or 1.")]
Simulated = Annotated[bool, typer.Option("--simulated", help="Label the results as simulated.")]


@app.command()
def model(
    scores: Scores,
    features: Features,
    out: Annotated[Path, typer.Option(help="The folder for the report, tables and figures.")],
    name: Annotated[str, typer.Option(help="The name of the stored recommender.")] = DEFAULT_NAME,
    simulated: Simulated = False,
    small_counts: SmallCounts = "drop",
    json: Json = False,
) -> None:
    """Explain B-Pref by run and kind of topic, and learn which run to recommend.

    Example: hkgdb cohort model --scores scores.csv --features features.csv --out taxonomy
    """
    fit = hkgdb.cohort.model(
        scores=scores,
        features=features,
        out=out,
        name=name,
        simulated=simulated,
        small_counts=small_counts,
    )
    if json:
        show_json(fit)
        return
    kind = "simulated scores" if simulated else "scores"
    say(f"Fitted {fit.scores:,} {kind}: {fit.topics:,} topics by {fit.runs} runs.")
    for sentence in (*fit.notices, *fit.summary):
        say(sentence)
    say(f"\nRecommender: {fit.name}\nReport: {fit.report}")
