"""``hkgdb cohort search``."""

from typing import TYPE_CHECKING, Annotated

import typer

from hkgdb.cli.commands.cohort.index import IndexName
from hkgdb.cli.commands.cohort.select import Dataset, ReplaceDataset
from hkgdb.cli.options import Json, Scheduler
from hkgdb.cli.output import say, show_json
from hkgdb.cohorts.ranking.choices import DEFAULT_GRAPHS, ENHANCED, MODELS

if TYPE_CHECKING:
    from hkgdb.cohorts.ranking.passages import Passage

app = typer.Typer()


@app.command()
def search(
    text: Annotated[str, typer.Argument(help="The patients that you want, in your own words.")],
    index: IndexName,
    model: Annotated[
        str | None, typer.Option(help=f"One of {', '.join(MODELS)}.", show_default=ENHANCED)
    ] = None,
    aggregate: Annotated[
        str | None,
        typer.Option(help="A patient's score: the sum or max over documents.", show_default="max"),
    ] = None,
    subset: Annotated[
        str | None, typer.Option(help="Search the notes, or all documents.", show_default="all")
    ] = None,
    auto: Annotated[
        bool, typer.Option("--auto", help="Use the run that 'cohort recommend' gives.")
    ] = False,
    form: Annotated[
        str | None, typer.Option(help="With --auto: the request's form, A, B or C. Else guessed.")
    ] = None,
    recommender: Annotated[
        str | None, typer.Option(help="With --auto: the name given to 'cohort model'.")
    ] = None,
    top: Annotated[int, typer.Option(help="How many patients to show.")] = 20,
    passages: Annotated[int, typer.Option(help="How many passages to show for each.")] = 2,
    graph: Annotated[
        list[str] | None,
        typer.Option(
            help="A graph that expands an enhanced search. Repeatable.",
            show_default=", ".join(DEFAULT_GRAPHS),
        ),
    ] = None,
    min_age: Annotated[float | None, typer.Option(help="Only documents from this age on.")] = None,
    max_age: Annotated[float | None, typer.Option(help="Only documents up to this age.")] = None,
    sex: Annotated[str | None, typer.Option(help="Only female or male patients.")] = None,
    since: Annotated[str | None, typer.Option(help="Only from this day, month or year on.")] = None,
    until: Annotated[str | None, typer.Option(help="Only through this day, month or year.")] = None,
    dataset: Dataset = None,
    replace: ReplaceDataset = False,
    scheduler: Scheduler = None,
    json: Json = False,
) -> None:
    """Rank patients by how well their documents match a request.

    Example: hkgdb cohort search "rheumatoid arthritis on methotrexate" --index clinic
    """
    from hkgdb.api.cohort.searching import search_hits

    ids, scores, shown = search_hits(
        text,
        index=index,
        model=model,
        aggregate=aggregate,
        subset=subset,
        auto=auto,
        form=form,
        recommender=recommender,
        top=top,
        passages=passages,
        graph=graph or DEFAULT_GRAPHS,
        min_age=min_age,
        max_age=max_age,
        sex=sex,
        since=since,
        until=until,
        dataset=dataset,
        replace=replace,
        scheduler=scheduler,
    )
    found = [
        {"rank": place + 1, "patient_id": patient, "score": float(scores[place])}
        | ({"passages": shown[place]} if shown else {})
        for place, patient in enumerate(ids.to_pylist())
    ]
    if json:
        show_json(found)
        return
    if not found:
        say("No patient matches.")
    for hit in found:
        say(f"{hit['rank']:>3}. {hit['patient_id']}  score {hit['score']:.4g}")
        for passage in hit.get("passages", ()):
            say(f"     {_source(passage)}: {_marked(passage)}")


def _source(passage: "Passage") -> str:
    day = f", {passage.date:%Y-%m-%d}" if passage.date else ""
    return f"{passage.type} {passage.note_id}{day}"


def _marked(passage: "Passage") -> str:
    """The passage on one line, with its matches in brackets."""
    text = passage.text
    for start, end in reversed(passage.matches):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return " ".join(text.split()).replace("] [", " ")
