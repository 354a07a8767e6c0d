"""``hkgdb vocabulary``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import hkgdb
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_facts, show_json

app = typer.Typer(
    name="vocabulary",
    help="The diseases and symptoms that hkgdb knows, and your own.",
    no_args_is_help=True,
)

ConceptTable = Annotated[
    Path, typer.Argument(help="A table with kind and name, and any columns of an export.")
]


@app.command()
def show(
    concept: Annotated[
        str | None, typer.Argument(help="A name, abbreviation, code or ontology id to look up.")
    ] = None,
    json: Json = False,
) -> None:
    """Show which vocabulary is in force, or one of its concepts.

    Example: hkgdb vocabulary show "heart attack"
    """
    if concept is None:
        _show(hkgdb.show_vocabulary(), json)
    elif json:
        show_json(hkgdb.find_concepts(concept))
    else:
        for found in hkgdb.find_concepts(concept):
            show_facts({k: v.replace("|", " | ") for k, v in found.row().items() if v})
            say()


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The table to write: .csv, .tsv or .parquet.")],
    json: Json = False,
) -> None:
    """Write the vocabulary as a table to edit.

    Example: hkgdb vocabulary export --out concepts.csv
    """
    _show(hkgdb.export_vocabulary(out), json)


@app.command()
def extend(file: ConceptTable, json: Json = False) -> None:
    """Add concepts, or add wordings and codes to known ones.

    Example: hkgdb vocabulary extend my_concepts.csv
    """
    _show(hkgdb.extend_vocabulary(file), json)


@app.command()
def replace(file: ConceptTable, json: Json = False) -> None:
    """Use your concepts and no others.

    Example: hkgdb vocabulary replace concepts.csv
    """
    _show(hkgdb.replace_vocabulary(file), json)


@app.command()
def reset(
    links: Annotated[
        bool, typer.Option("--links", help="Forget your edits to ontology links too.")
    ] = False,
    json: Json = False,
) -> None:
    """Forget your concepts, and go back to the packaged ones.

    Example: hkgdb vocabulary reset
    """
    _show(hkgdb.reset_vocabulary(links=links), json)


def _show(summary: Any, json: bool) -> None:
    if json:
        show_json(summary)
    else:
        show_facts({name.replace("_", " "): value for name, value in asdict(summary).items()})
