"""The columns of plain tables: their usual names, the user's own, and the details they hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.grids.grid import Source
from hkgdb.loaders.table import Table
from hkgdb.loaders.tables import column_key, headers, iter_tables

Header = Sequence[str]

DETAIL_COLUMNS = ("patient_id", "date", "age", "sex")
_VISIT_IDS = ("visit_id", "encounter_id", "stay_id", "hadm_id", "csn", "visit_occurrence_id")
_TOTALS = ("total", "totals", "grand total")
_NO_ID = ("", "NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N")

USUAL_NAMES: Mapping[str, Sequence[str]] = {
    "record_id": (*_VISIT_IDS, "visit", "encounter", "record", "note_id", "id"),
    "note_id": ("document_id", "doc_id", "report_id", "sample_id", "record_id", "row_id", "id"),
    "visit_id": (*_VISIT_IDS[1:], "record_id"),
    "patient_id": ("subject_id", "person_id", "pat_id", "mrn", "patient"),
    "date": ("visit_date", "encounter_date", "note_date", "chartdate", "charttime"),
    "age": ("age_years", "patient_age"),
    "sex": ("gender", "patient_sex"),
    "text": ("note_text", "note", "transcription"),
    "chief_complaint": ("complaint", "reason_for_visit", "cc"),
    **dict.fromkeys(("type", "code", "value", "kind", "concept", "assertion"), ()),
    **dict.fromkeys(("icd", "icd_version", "disease"), ()),
}


@dataclass(frozen=True)
class Columns:
    """``own`` maps a column of ours to the user's name for it, or to "" to leave it unread.

    Only ``icd`` may name several columns, with commas between.
    """

    own: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := [name for name in self.own if name not in USUAL_NAMES]:
            raise InputError(
                f"No format has a column {listing(unknown)}. "
                f"Write --column OURS=YOURS, where OURS is one of: {', '.join(USUAL_NAMES)}."
            )

    def spellings(self, name: str) -> Sequence[str]:
        if name not in self.own:
            return (name, *USUAL_NAMES.get(name, ()))
        given = self.own[name].split(",") if name == "icd" else [self.own[name]]
        return [spelling.strip() for spelling in given if spelling.strip()]

    def found(self, header: Header, *names: str) -> bool:
        """Whether the header has all of these columns."""
        keys = set(map(column_key, header))
        return all(not keys.isdisjoint(map(column_key, self.spellings(name))) for name in names)

    def header_with(self, rows: Iterable[Header], *names: str) -> Header | None:
        return next((row for row in rows if self.found(row, *names)), None)

    def tables(
        self, file: Source, required: Sequence[str], optional: Sequence[str], others: bool = False
    ) -> Iterator[Table]:
        """The file in batches. A column that the user has named must be there."""
        optional = [name for name in optional if self.spellings(name)]
        for name in (name for name in (*required, *optional) if name in self.own):
            if not self.header_with(headers(file), name):
                message = f"no column named {self.own[name]!r}. Check --column {name}=..."
                raise InputError.at(str(file), None, message)
        aliases = {name: (*self.spellings(name), name) for name in (*required, *optional)}
        return map(
            _with_plain_ids, iter_tables(file, required, optional, aliases=aliases, others=others)
        )


def _with_plain_ids(table: Table) -> Table:
    """Without a spreadsheet's row of totals, or the ``.0`` of ids that went through floats."""
    frame = table.frame
    for name in filter(table.__contains__, ("record_id", "note_id", "visit_id", "patient_id")):
        if len(frame) and frame[name].iloc[-1].lower().rstrip(":") in _TOTALS:
            frame = frame.iloc[:-1]
        ids = frame[name]
        if ids.str.endswith(".0").any() and ids.str.fullmatch(r"([0-9]+\.0)?").all():
            frame = frame.assign(**{name: ids.str.removesuffix(".0")})
    return replace(table, frame=frame)


def table_details(table: Table) -> pd.DataFrame:
    """Whichever of patient, date, age and sex the table has."""
    readers = {
        "patient_id": lambda name: optional_ids(table.frame[name]),
        "date": table.dates,
        "age": table.ages,
        "sex": table.sexes,
    }
    found = {name: read(name) for name, read in readers.items() if name in table}
    return pd.DataFrame(found, index=table.frame.index)


def optional_ids(texts: pd.Series) -> pd.Series:
    """Ids that may be missing. An exported ``NULL`` must not become one very ill patient."""
    return texts.mask(texts.isin(_NO_ID))
