"""``hkgdb cohort judge``."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import hkgdb
from hkgdb.cli.commands.cohort.index import IndexName
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_facts, show_json, show_table
from hkgdb.core.errors import InputError

app = typer.Typer()


@app.command()
def judge(
    index: IndexName,
    pool: Annotated[Path | None, typer.Option(help="The table from 'cohort pool'.")] = None,
    topics: Annotated[Path | None, typer.Option(help="A table with topic, text and form.")] = None,
    assessor: Annotated[
        list[str] | None, typer.Option(help="Who gets a link, or whose verdicts count. Repeatable.")
    ] = None,
    assessment: Annotated[
        str, typer.Option(help="Keeps several studies on one index apart.")
    ] = "main",
    reworded: Annotated[
        bool, typer.Option("--reworded", help="Keep the verdicts of topics whose text changed.")
    ] = False,
    port: Annotated[int, typer.Option(help="The port on 127.0.0.1. 0 takes a free one.")] = 0,
    status: Annotated[
        bool, typer.Option("--status", help="Show progress and agreement instead of serving.")
    ] = False,
    export: Annotated[Path | None, typer.Option(help="Write qrels instead of serving.")] = None,
    rule: Annotated[
        str, typer.Option(help="The grade where assessors differ: median, lowest or highest.")
    ] = "median",
    verdicts: Annotated[
        Path | None, typer.Option(help="Write every assessor's verdicts instead of serving.")
    ] = None,
    agreement: Annotated[
        Path | None, typer.Option(help="Write each topic's agreement instead of serving.")
    ] = None,
    json: Json = False,
) -> None:
    """Judge pooled patients on a local web page, and export the verdicts as qrels.

    Example: hkgdb cohort judge --index clinic --pool pool.csv --topics topics.csv

    Afterwards: hkgdb cohort judge --index clinic --export qrels.txt
    """
    whose: dict[str, Any] = {"index": index, "assessment": assessment, "assessor": assessor or ()}
    if not (status or export or verdicts or agreement):
        server = hkgdb.cohort.judge(**whose, pool=pool, topics=topics, reworded=reworded, port=port)
        with server, suppress(KeyboardInterrupt):
            _show_links(server.links, json)
            server.wait()
        return
    if pool or topics:
        raise InputError("Reports cover the stored pool. Leave out --pool and --topics.")
    result = hkgdb.cohort.judgements(
        **whose, rule=rule, export=export, verdicts=verdicts, agreement=agreement
    )
    _show_judgements(result, json)
    if export and not json:
        say(f"\nWrote {len(result.qrels):,} judgements to {export}, each the {rule} grade given.")


def _show_links(links: dict[str, str], json: bool) -> None:
    if json:
        show_json({"links": links})
        return
    say("Open your own link in a browser. It gives access to patients' records: keep it private.")
    show_facts(links)
    say("Each verdict is saved as it is given. Press Ctrl-C to stop.")


def _show_judgements(result: Any, json: bool) -> None:
    if json:
        show_json({**result.overall, "per_topic": result.topics, "assessors": result.assessors})
        return
    show_table([*result.topics.to_dict("records"), {"topic": "all", **result.overall}])
    if len(result.assessors):
        say()
        show_table(result.assessors)
