"""A table with a row per note or other document: ``note_id``, ``text``."""

from collections.abc import Iterator, Sequence

import pandas as pd

from hkgdb.core.entries import COMPARATORS, NOTE, Entries
from hkgdb.loaders.answers import UNKNOWN, observation_status
from hkgdb.loaders.records.codes import code_columns, written_codes
from hkgdb.loaders.records.columns import DETAIL_COLUMNS, Columns, Header
from hkgdb.loaders.records.ids import optional_ids, required_ids
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import table_details
from hkgdb.loaders.records.visits import coded_entries
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.numbers import parse_results
from hkgdb.loaders.tables.reading import headers

REQUIRED = ("note_id", "text")
_OPTIONAL = (
    *DETAIL_COLUMNS,
    *("visit_id", "icd_version", "chief_complaint"),
    *("type", "code", "value", "comparator", "unit", "specimen"),
)
_COMPARATORS = {"": None, "=": None, "≤": "<=", "≥": ">="} | {sign: sign for sign in COMPARATORS}


def find_header(rows: Sequence[Header], columns: Columns) -> Header | None:
    """With a chief complaint and no ``note_id`` as such, the rows are visits."""
    header = columns.header_with(rows, *REQUIRED)
    if header and columns.found(header, "chief_complaint"):
        return Columns({"note_id": "note_id", **columns.own}).header_with([header], "note_id")
    return header


def entries(request: Request) -> Iterator[Entries]:
    """Every row, whichever types are asked for: only the user knows which are notes."""
    columns = request.options.columns
    for file in request.files:
        header = columns.header_with(headers(file), *REQUIRED) or ()
        codes = code_columns(header, columns)
        columns.account_for(file, header, [*REQUIRED, *codes, *_OPTIONAL])
        for table in columns.tables(file, [*REQUIRED, *codes], _OPTIONAL):
            written = [written_codes(table.frame["code"]).dropna()] if "code" in table else []
            yield coded_entries(table, _rows(table), codes, columns, written)


def _rows(table: Table) -> pd.DataFrame:
    frame = table.frame
    rows = table_details(table).assign(note_id=required_ids(table, "note_id"), text=frame["text"])
    rows["type"] = frame["type"].mask(frame["type"] == "", NOTE) if "type" in table else NOTE
    if "visit_id" in table:
        rows["visit_id"] = optional_ids(frame["visit_id"])
    if "value" in table:
        rows = rows.join(parse_results(frame["value"]))
        # A result such as "1:320" is no number, but can be read as text.
        worded = rows["value"].isna() & frame["value"].str.contains(r"\d")
        rows.loc[worded, "text"] += " " + frame["value"][worded]
    stated = {
        name: frame[name].mask(frame[name] == "") for name in ("unit", "specimen") if name in table
    }
    if "comparator" in table:
        stated["comparator"] = table.choices("comparator", _COMPARATORS).astype("str")
    for name, cells in stated.items():
        rows[name] = cells.fillna(rows[name]) if name in rows else cells
    if "type" in table:
        said = rows.reindex(columns=["type", "text", "value"])
        if "value" in table:
            said["answer"] = frame["value"].where(rows["value"].isna())
        status = observation_status(said, UNKNOWN)
        rows["status"] = status.mask(unknown := status == UNKNOWN)
        if unknown.any():
            rows["aside"] = unknown.map({True: "observations with no known answer"})
    return rows
