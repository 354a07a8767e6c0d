"""``hkgdb cohort score``."""

from pathlib import Path
from typing import Annotated, Any

import typer

import hkgdb
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_json, show_table

app = typer.Typer()

RunPaths = Annotated[
    list[Path],
    typer.Option("--run", help="A TREC run, a folder of runs or a table of patients. Repeatable."),
]
TopicName = Annotated[
    str | None, typer.Option("--topic", help="The topic of a table of patients that names none.")
]

_ALPHA = 0.05
_TESTS_SHOWN = 10


@app.command()
def score(
    qrels: Annotated[Path, typer.Option(help="The relevance judgements.")],
    run: RunPaths,
    level: Annotated[
        int, typer.Option("--level", "-l", help="The lowest grade that is relevant.")
    ] = 1,
    complete: Annotated[
        bool, typer.Option("--complete", "-c", help="Score 0 for judged topics that a run lacks.")
    ] = False,
    k: Annotated[
        list[int] | None,
        typer.Option(help="A cut-off for P@k and nDCG@k. Repeatable.", show_default="10, 100"),
    ] = None,
    topic: TopicName = None,
    measure: Annotated[str, typer.Option(help="What orders the runs and is tested.")] = "bpref",
    baseline: Annotated[
        str | None, typer.Option(help="Test each run against this one, not every pair.")
    ] = None,
    per_topic: Annotated[
        bool, typer.Option("--per-topic", "-q", help="Show every topic too.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Write a row per run and topic here.")] = None,
    json: Json = False,
) -> None:
    """Measure runs by B-Pref, MAP, nDCG and P@k, and Boolean cohorts by precision and recall.

    Example: hkgdb cohort score --qrels qrels.txt --run runs --out scores.csv
    """
    scores = hkgdb.cohort.score(
        qrels=qrels,
        run=run,
        level=level,
        complete=complete,
        topic=topic,
        measure=measure,
        baseline=baseline,
        out=out,
        k=k or (10, 100),
    )
    if json:
        only = scores.runs.to_dict("records")[0] if len(scores.runs) == 1 else {}
        show_json(only | vars(scores))
        return
    shown = _measures_shown(scores.runs, [*scores.tests["measure"][:1]])
    if per_topic:
        show_table(scores.per_topic, ["run", "topic", *shown, "relevant"])
        say()
    show_table(scores.runs, ["run", "topics", *shown])
    if scores.runs["ranked"].nunique() > 1:
        say("A set has no order, so its measures of rank take the patients by descending id.")
    if len(scores.tests):
        _show_tests(scores.tests)
    if out:
        say(f"\nWrote the scores of each run and topic to {out}.")


def _measures_shown(runs: Any, tested: list[str]) -> list[str]:
    of_rankings = ["bpref", "map", "ndcg", *(name for name in runs if name.startswith("P_"))]
    of_sets = ["retrieved", "precision", "judged_precision", "recall"]
    shown = of_rankings if runs["ranked"].any() else []
    return list(dict.fromkeys([*shown, *([] if runs["ranked"].all() else of_sets), *tested]))


def _show_tests(tests: Any) -> None:
    say(
        f"\nPaired t-tests of {tests['measure'][0]}: {(tests['p_holm'] < _ALPHA).sum():,} of "
        f"{len(tests):,} pairs differ at {_ALPHA} after Holm's correction."
    )
    show_table(tests.head(_TESTS_SHOWN).drop(columns="measure"))
    if len(tests) > _TESTS_SHOWN:
        say("--json lists every pair.")
