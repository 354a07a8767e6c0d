"""A table with a row per record and a 0/1 column per concept."""

import logging
import re
from collections.abc import Iterator, Sequence

import pandas as pd

from hkgdb.core.concepts import KINDS
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.records.batch import Batch
from hkgdb.loaders.records.columns import DETAIL_COLUMNS, Columns, table_details
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import record_ids
from hkgdb.loaders.table import MISSING, Table
from hkgdb.loaders.tables import column_key, headers
from hkgdb.vocabulary.current import current_vocabulary

log = logging.getLogger(__name__)

_MARKS = {
    **dict.fromkeys(("0", "no", "false", "n", "f"), False),
    **dict.fromkeys(("1", "yes", "true", "y", "t", "x"), True),
    **dict.fromkeys((text.rstrip(".") for text in MISSING), False),
}
_PREFIXED = re.compile(r"(?i)(?:(disease|symptom)\s*[:_. ]|(d|dx|s|sx)[:_])\s*(\D.*)")
_DISEASE_COLUMNS = ("disease", "diseases", "diagnosis", "prognosis")
_OWN_COLUMNS = ("record_id", *DETAIL_COLUMNS)


def fits(header: Sequence[str], columns: Columns) -> bool:
    """Two columns that name concepts, one of them by a prefix or under the records' ids."""
    known = [name for name in header if _concept(name.strip())]
    enough = 1 if _disease_column(header, columns) else 2
    return len(header) > 1 and len(known) >= enough and not columns.found(header, "symptom")


def batches(request: Request) -> Iterator[Batch]:
    columns = request.options.columns
    for file in request.files:
        header = next((header for header in headers(file) if fits(header, columns)), None)
        if header is None:
            message = "no columns name concepts. Name them like disease:flu and symptom:fever."
            raise InputError.at(str(file), None, message)
        label = _disease_column(header, columns)
        anchors = [name.strip() for name in header if _concept(name.strip())][:2]
        ids, concepts = record_ids(file), None
        for table in columns.tables(file, [*anchors, *label], _OWN_COLUMNS, others=True):
            concepts = concepts or _concept_columns(table, label)
            rows = table_details(table).assign(record_id=ids(table))
            names = [
                pd.Series(concept, rows.index[table.choices(name, _MARKS).astype(bool)], "str")
                for name, concept in concepts.items()
            ]
            names += ["disease:" + table.frame[name].loc[lambda cell: cell != ""] for name in label]
            yield Batch(rows, names=pd.concat(names), file=table.path, table=table)


def _disease_column(header: Sequence[str], columns: Columns) -> list[str]:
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
        if label and not _PREFIXED.fullmatch(name) and (concept or _is_binary(table, name)):
            concept = f"symptom:{name.replace('_', ' ')}"
        if concept:
            concepts[name] = concept
        else:
            unread.append(name)
    if unread:
        log.warning(
            "%s: these columns name no known concept and were not read: %s. "
            "To read one, start its name with disease: or symptom:.",
            table.path,
            listing(unread),
        )
    return concepts


def _is_binary(table: Table, name: str) -> bool:
    cells = table.frame[name].drop_duplicates().str.lower().str.removesuffix(".0")
    return bool(cells.isin(list(_MARKS)).all())
