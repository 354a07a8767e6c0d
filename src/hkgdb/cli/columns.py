"""The ``--column OURS=YOURS`` option of the commands that read tables of records."""

from typing import Annotated

import typer

from hkgdb.core.errors import InputError

ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="OURS=YOURS", help="Your name for a column, such as text=Report."),
]


def column_names(pairs: list[str] | None) -> dict[str, str]:
    """The user's name for each of our columns. Only ``icd`` may have several."""
    columns: dict[str, str] = {}
    for ours, equals, yours in (pair.partition("=") for pair in pairs or ()):
        if not equals or (ours in columns and ours != "icd"):
            raise InputError(f"Write --column {ours}=YOURS once, with your name for that column.")
        columns[ours] = f"{columns[ours]},{yours}" if ours in columns else yours
    return columns
