"""A table of visits with ICD codes and a chief complaint."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from hkgdb.core.errors import InputError
from hkgdb.loaders.records.batch import Batch
from hkgdb.loaders.records.columns import DETAIL_COLUMNS, Columns, Header
from hkgdb.loaders.records.icd import code_columns, icd_codes
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import identified_rows
from hkgdb.loaders.table import Table
from hkgdb.loaders.tables import headers

_TEXTS = ("chief_complaint", "text")


def find_header(rows: Iterable[Header], columns: Columns) -> Header | None:
    for header in (row for row in rows if len(row) > 1):
        has_content = code_columns(header, columns) or columns.found(header, "text")
        known_rows = any(
            columns.found(header, name) for name in ("record_id", "patient_id", "date")
        )
        if columns.found(header, "chief_complaint") or (has_content and known_rows):
            return header
    return None


def batches(request: Request) -> Iterator[Batch]:
    columns = request.options.columns
    for file in request.files:
        header = find_header(headers(file), columns)
        if header is None:
            raise InputError.at(
                str(file),
                None,
                "a table of visits needs record_id with icd or chief_complaint. "
                "Name yours like this: --column record_id=CSN --column icd=DX_A,DX_B.",
            )
        codes = code_columns(header, columns)
        optional = ("record_id", *DETAIL_COLUMNS, *_TEXTS, "icd_version")
        required = [name for name in optional if columns.found(header, name)]
        identified = identified_rows(file)
        for table in columns.tables(file, [*required, *codes], optional):
            rows = identified(table).assign(**_text(table))
            yield coded_batch(table, rows, codes)


def coded_batch(table: Table, rows: pd.DataFrame, code_names: Sequence[str]) -> Batch:
    """These rows with the ICD codes of the table."""
    codes, others = icd_codes(table, code_names) if code_names else (pd.Series(dtype="str"), 0)
    set_aside = {"entries in a code column that are no ICD code": others}
    return Batch(rows, codes, set_aside=set_aside, file=table.path, table=table)


def _text(table: Table) -> dict[str, pd.Series]:
    """An empty line ends the scope of a negation, so the two texts do not reach each other."""
    texts = [table.frame[name] for name in _TEXTS if name in table]
    return {"text": texts[0] + ".\n\n" + texts[1] if len(texts) > 1 else texts[0]} if texts else {}
