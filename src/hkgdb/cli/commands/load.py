"""``hkgdb load``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hkgdb
from hkgdb.cli.columns import column_names
from hkgdb.cli.commands.evaluate import labelled, show_overlap
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_json
from hkgdb.core.errors import listing
from hkgdb.database.address import configured_address

if TYPE_CHECKING:
    from hkgdb.api.load_steps import Loaded
    from hkgdb.loaders.graphs.graph_files import ImportReport

app = typer.Typer()

_ROWS_SHOWN = 10
_SOURCES = {"stored": "your stored", "built-in": "the built-in", "file": "the imported"}


@app.command()
def load(
    graph: Annotated[str | None, typer.Option(help="The name of a learned graph.")] = None,
    reference: Annotated[str | None, typer.Option(help="The name of a reference.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="Import it from this table, KGX or RDF file.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let the file overwrite a graph that you learned.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="OURS=YOURS", help="Your name for a column, such as disease=Dx."),
    ] = None,
    predicate: Annotated[
        list[str] | None,
        typer.Option(help="Only rows with this predicate are edges. Repeat it for several."),
    ] = None,
    json: Json = False,
) -> None:
    """Put a stored, built-in or imported graph into Neo4j, all or nothing.

    Example: hkgdb load --graph noisy_or_ed

    Example: hkgdb load --reference columbia --file columbia.xlsx
    """
    loaded = hkgdb.load(
        graph,
        reference=reference,
        file=file,
        replace=replace,
        columns=column_names(column),
        predicate=predicate or (),
    )
    if json:
        show_json(loaded)
        return
    if loaded.report:
        _show_report(loaded.report)
    _show_changes(loaded)
    if loaded.starter_loaded:
        say("No reference was loaded, so the reference starter came in too.")
    if loaded.overlap:
        say()
        show_overlap(loaded.overlap)
    if loaded.browser:
        say(f"\nNeo4j Browser: {loaded.browser}")
    if not configured_address():
        say("'hkgdb db credentials' shows the password.")


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def _show_changes(loaded: "Loaded") -> None:
    what = "graph" if loaded.kind == "learned" else "reference"
    say(
        f"Loaded {_SOURCES[loaded.source]} {what} {labelled(loaded.name, loaded.model_labelled)}: "
        f"{_count(loaded.edges, 'edge')}, {_count(loaded.diseases, 'disease')}, "
        f"{_count(loaded.symptoms, 'symptom')}."
    )
    changes = loaded.changes
    if not changes.written:
        say("Neo4j already held it unchanged, so nothing was written.")
    elif changes.added < loaded.edges or changes.removed:
        say(
            f"Edges since the last load: {changes.added:,} added, {changes.changed:,} changed, "
            f"{changes.removed:,} removed."
        )


def _show_report(report: "ImportReport") -> None:
    say(
        f"Read {_count(report.rows_read, 'row')}: {_count(report.edges_stored, 'edge')} stored, "
        f"{report.rows_read - report.edges_stored:,} set aside."
    )
    for reason, rows in report.left_out.items():
        say(f"  {_count(rows, 'row')}: {reason}")
    for row in report.set_aside[:_ROWS_SHOWN]:
        place = f"line {row.line}: " if row.line else ""
        say(f"  {place}{row.disease} -> {row.symptom}: {row.reason}")
    if len(report.set_aside) > _ROWS_SHOWN:
        say(f"  and {len(report.set_aside) - _ROWS_SHOWN:,} more; --json lists them all")
    renamed = [*report.renamed_diseases.items(), *report.renamed_symptoms.items()]
    remarks = {
        "Named as in the vocabulary": [f"{written} -> {name}" for written, name in renamed],
        "Diseases not in the vocabulary, kept as written": report.unmatched_diseases,
        "Symptoms not in the vocabulary, kept as written": report.unmatched_symptoms,
        "Columns not read": report.unread_columns,
        "Unknown id prefixes, not linked": report.unknown_prefixes,
    }
    for remark, names in remarks.items():
        if names:
            say(f"{remark} ({len(names):,}): {listing(names)}")
