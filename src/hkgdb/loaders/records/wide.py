"""A table with a row per record and a 0/1 column per concept."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from hkgdb.core.concepts import KINDS
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.records.batch import Batch
from hkgdb.loaders.records.columns import DETAIL_COLUMNS, Columns, Header
from hkgdb.loaders.records.icd import ICD9, ICD10, code_columns, icd_codes
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import identified_rows
from hkgdb.loaders.table import MISSING, Table
from hkgdb.loaders.tables import column_key, headers
from hkgdb.vocabulary.current import current_vocabulary

log = logging.getLogger(__name__)

_MARKS = {
    **dict.fromkeys(("0", "0,0", "no", "false", "n", "f"), False),
    **dict.fromkeys(("1", "1,0", "yes", "true", "y", "t", "x"), True),
    **dict.fromkeys((text.rstrip(".") for text in MISSING), False),
}
_PREFIXED = re.compile(r"(?i)(?:(disease|symptom)\s*[:_. ]|(d|dx|s|sx)[:_])\s*(\D.*)")
_DISEASE_COLUMNS = ("disease", "diseases", "diagnosis", "prognosis")
_OWN_COLUMNS = ("record_id", *DETAIL_COLUMNS)


def find_header(rows: Sequence[Header], columns: Columns) -> Header | None:
    """A row that names concepts, over 0s and 1s. With codes or text beside them it is visits."""
    for number, header in enumerate(rows):
        label = _disease_column(header, columns)
        marked = _marked(header, rows[number + 1 :]) if len(header) > 1 else []
        if len(marked) + len(label) >= 2:
            has_text = any(columns.found(header, name) for name in ("chief_complaint", "text"))
            is_visits = has_text or set(code_columns(header, columns)) - set(label)
            return None if is_visits and not all(map(_PREFIXED.fullmatch, marked)) else header
    return None


def batches(request: Request) -> Iterator[Batch]:
    columns = request.options.columns
    for file in request.files:
        top = list(headers(file))
        header = find_header(top, columns)
        if header is None:
            message = "no 0/1 columns name concepts. Name them like disease:flu and symptom:fever."
            raise InputError.at(str(file), None, message)
        label = _disease_column(header, columns)
        marked = _marked(header, top[top.index(header) + 1 :])
        identified, concepts = identified_rows(file), None
        for table in columns.tables(file, [*marked[:2], *label], _OWN_COLUMNS, others=True):
            concepts = concepts or _concept_columns(table, label)
            yield _batch(table, identified(table), concepts, label)


def _batch(
    table: Table, rows: pd.DataFrame, concepts: Mapping[str, str], label: Sequence[str]
) -> Batch:
    names = [
        pd.Series(concept, rows.index[table.choices(name, _MARKS).astype(bool)], "str")
        for name, concept in concepts.items()
    ]
    codes = pd.Series(dtype="str")
    for diseases in (table.frame[name] for name in label):
        coded = diseases.str.fullmatch(f"(({ICD9}|{ICD10})[,;| ]*)+")
        codes = icd_codes(replace(table, frame=table.frame[coded]), label)[0]
        names.append("disease:" + diseases[~coded & (diseases != "")])
    return Batch(rows, codes, pd.concat(names), file=table.path, table=table)


def _marked(header: Header, below: Sequence[Header]) -> list[str]:
    """The columns that name a concept, and have mostly 0 or 1 in the rows below."""
    rows = [row for row in below if len(row) == len(header)]
    names = [(i, name.strip()) for i, name in enumerate(header) if _concept(name.strip())]
    return [name for i, name in names if _mostly_marks([row[i] for row in rows], name)]


def _mostly_marks(cells: Sequence[str], column: str) -> bool:
    """One bad cell should be refused with its line; a 0-10 pain score is no such column."""
    marks = sum(_mark_key(cell) in _MARKS for cell in cells)
    return bool(_PREFIXED.fullmatch(column)) or marks > 0.7 * len(cells) - 0.5 > 0


def _mark_key(cell: str) -> str:
    return cell.strip().lower().removesuffix(".0")


def _disease_column(header: Header, columns: Columns) -> list[str]:
    """The column, if any, whose cells name the record's disease."""
    if "disease" in columns.own:
        return list(columns.spellings("disease"))
    return [name.strip() for name in header if column_key(name) in _DISEASE_COLUMNS][:1]


def _concept(column: str) -> str | None:
    """``kind:name``, from the column's prefix or else from the vocabulary."""
    name = column.replace("_", " ")
    # d_dimer is not the disease "dimer".
    if (parts := _PREFIXED.fullmatch(column)) and column_key(column) != "ddimer":
        kind = "disease" if column[0] in "dD" else "symptom"
        return f"{kind}:{parts[3].replace('_', ' ')}"
    found = current_vocabulary().candidates(name) if 2 < len(name) < 100 else []
    return next((f"{kind}:{name}" for kind in KINDS if any(c.kind == kind for c in found)), None)


def _concept_columns(table: Table, label: Sequence[str]) -> dict[str, str]:
    """Beside a column that names the disease, every other 0/1 column is a symptom."""
    concepts, unread = {}, []
    for name in table.frame.columns.difference([*_OWN_COLUMNS, *label], sort=False):
        concept = _concept(name)
        if not _mostly_marks(table.frame[name].head(1000).tolist(), name):
            concept = None
        elif label and not _PREFIXED.fullmatch(name):
            concept = f"symptom:{name.replace('_', ' ')}"
        if concept:
            concepts[name] = concept
        else:
            unread.append(name)
    if unread:
        log.warning(
            "%s: these columns are not 0/1 or name no known concept, and were not read: %s. "
            "To read one, start its name with disease: or symptom:.",
            table.path,
            listing(unread),
        )
    return concepts
