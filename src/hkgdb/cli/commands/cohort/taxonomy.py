"""``hkgdb cohort taxonomy``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hkgdb
from hkgdb.cli.commands.cohort.model import Features, Scores, Simulated
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_json, show_table
from hkgdb.cli.small_counts import SmallCounts
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME, DEFAULT_RATERS, FEATURES
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI

if TYPE_CHECKING:
    from hkgdb.api.cohort.taxonomy.topic_sets import TopicCounts

app = typer.Typer(
    name="taxonomy", help="Describe topics, and keep them in Neo4j.", no_args_is_help=True
)

_TOPICS = "A table with topic, text and form (A, B or C)."
Topics = Annotated[Path, typer.Option(help=_TOPICS)]
Taxonomy = Annotated[Path | None, typer.Option(help="Your own table of characteristics.")]
SetName = Annotated[str, typer.Option(help="The name of the topic set.")]


@app.command()
def show(
    taxonomy: Taxonomy = None,
    out: Annotated[Path | None, typer.Option(help="Write them, with examples, to edit.")] = None,
    json: Json = False,
) -> None:
    """List the characteristics, and the features that they are grouped into.

    Example: hkgdb cohort taxonomy show --out characteristics.csv
    """
    table = hkgdb.cohort.taxonomy.show(taxonomy=taxonomy, out=out)
    if json:
        show_json(table)
    elif out:
        say(f"Wrote {len(table)} characteristics to {out}.")
    else:
        show_table(table, ["category", "characteristic", "features", "definition", "example"])


@app.command()
def sheets(
    topics: Topics,
    out: Annotated[Path, typer.Option(help="The folder for the sheets.")],
    rater: Annotated[
        list[str] | None,
        typer.Option(help="A rater's name. Repeatable.", show_default=", ".join(DEFAULT_RATERS)),
    ] = None,
    taxonomy: Taxonomy = None,
    json: Json = False,
) -> None:
    """Write an empty rating sheet for each rater.

    Example: hkgdb cohort taxonomy sheets --topics topics.csv --out sheets
    """
    paths = hkgdb.cohort.taxonomy.sheets(
        topics=topics, out=out, rater=rater or DEFAULT_RATERS, taxonomy=taxonomy
    )
    if json:
        show_json(paths)
    else:
        say(f"Wrote {', '.join(map(str, paths))}. Put 1 or 0 in the column applies.")


@app.command()
def agreement(
    sheets: Annotated[list[Path], typer.Argument(help="The raters' sheets, filled in.")],
    out: Annotated[Path, typer.Option(help="The folder for the report, tables and figures.")],
    scores: Annotated[Path | None, typer.Option(help="B-Pref, for the paired heatmaps.")] = None,
    taxonomy: Taxonomy = None,
    small_counts: SmallCounts = "drop",
    json: Json = False,
) -> None:
    """Measure the raters' agreement, and give each topic its features by majority.

    Example: hkgdb cohort taxonomy agreement sheets/*.csv --scores scores.csv --out rated
    """
    rated = hkgdb.cohort.taxonomy.agreement(
        sheets, out=out, scores=scores, taxonomy=taxonomy, small_counts=small_counts
    )
    if json:
        show_json(rated)
        return
    show_table(rated.kappa)
    say()
    show_table(rated.counts)
    say(f"\n{rated.summary}\nFeatures: {out / 'rated_features.csv'}\nReport: {rated.report}")


@app.command()
def tag(
    text: Annotated[str | None, typer.Argument(help="One topic, in your own words.")] = None,
    topics: Annotated[Path | None, typer.Option(help=_TOPICS)] = None,
    out: Annotated[Path | None, typer.Option(help="The table of features to write.")] = None,
    json: Json = False,
) -> None:
    """Tag the six features of topics from their text, and show the words that decided each.

    Example: hkgdb cohort taxonomy tag "rheumatoid arthritis with anti-CCP IgG > 40"
    """
    table = hkgdb.cohort.taxonomy.tag(text, topics=topics, out=out)
    if json:
        show_json(table)
    elif out:
        say(f"Wrote the features of {len(table):,} topics to {out}. Check them by their words.")
    else:
        rows = [
            {**row, "feature": name, "present": bool(row[name]), "words": row[f"{name}_words"]}
            for row in table.to_dict("records")
            for name in FEATURES
        ]
        show_table(rows, ["topic"] * bool(topics) + ["feature", "present", "words"])


@app.command()
def load(
    topics: Topics,
    features: Features,
    scores: Scores,
    name: SetName = DEFAULT_NAME,
    text: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FORM", help="Store this form's text: it tells of no real patient. Repeatable."
        ),
    ] = None,
    simulated: Simulated = False,
    json: Json = False,
) -> None:
    """Put topics, features, runs and scores into Neo4j, linked to diseases and symptoms.

    Example: hkgdb cohort taxonomy load --topics topics.csv --features f.csv --scores s.csv
    """
    loaded = hkgdb.cohort.taxonomy.load(
        topics=topics,
        features=features,
        scores=scores,
        name=name,
        text=text or (),
        simulated=simulated,
    )
    _report("Loaded", loaded, json)


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The RDF file. Its suffix gives the syntax.")],
    name: SetName = DEFAULT_NAME,
    format: Annotated[str | None, typer.Option(help="The syntax, whatever the suffix.")] = None,
    base_iri: Annotated[str, typer.Option(help="The start of every IRI.")] = DEFAULT_BASE_IRI,
    small_counts: SmallCounts = "drop",
    json: Json = False,
) -> None:
    """Write a topic set of Neo4j as RDF.

    Example: hkgdb cohort taxonomy export --out topics.ttl
    """
    written = hkgdb.cohort.taxonomy.export(
        out=out, name=name, format=format, base_iri=base_iri, small_counts=small_counts
    )
    _report("Exported", written, json)


@app.command()
def drop(name: SetName = DEFAULT_NAME, json: Json = False) -> None:
    """Take a topic set out of Neo4j.

    Example: hkgdb cohort taxonomy drop --name default
    """
    hkgdb.cohort.taxonomy.drop(name=name)
    if json:
        show_json({"name": name})
    else:
        say(f"Dropped the topic set {name}.")


def _report(verb: str, counts: "TopicCounts", json: bool) -> None:
    if json:
        show_json(counts)
        return
    say(
        f"{verb} the {'simulated ' * counts.simulated}topic set {counts.name}: {counts.topics:,} "
        f"topics, {counts.scores:,} scores, {counts.mentions:,} mentions, {counts.texts:,} texts."
    )
