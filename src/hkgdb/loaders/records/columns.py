"""The columns of plain tables: their usual names, the user's own, and those not read."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hkgdb.core.column_choices import LIST_COLUMNS
from hkgdb.core.entries import SIMULATED_BY
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.records.digits import refuse_rounded
from hkgdb.loaders.tables.cell_bytes import may_hold
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.dates import DateReader, check_date_order
from hkgdb.loaders.tables.grid import Source
from hkgdb.loaders.tables.reading import column_key, headers, iter_tables

log = logging.getLogger(__name__)

Header = Sequence[str]

DETAIL_COLUMNS = ("patient_id", "date", "age", "sex")
ROW_KEYS = ("record_id", "patient_id", "date")
_VISIT_IDS = ("visit_id", "encounter_id", "stay_id", "hadm_id", "csn", "visit_occurrence_id")
_VISIT_DATES = ("arrival_date", "admit_date", "admission_date", "service_date", "date_of_service")
_TOTALS = ("total", "totals", "grand total")
_PATIENT_IDS = (
    *("subject_id", "person_id", "pat_id", "mrn", "pat_mrn_id", "patient_nbr", "patient_number"),
    *("patient_no", "patient_num", "pt_id", "medical_record_number", "nhs_number", "patient"),
)
_PATIENT_LIKE = re.compile(
    r".*(patient|person|subject|member|participant|client|bene(ficiary)?|enrol(lee)?|individual)"
    r".*(id|identifier|no|nr|nbr|num|number|key|code|ref|hash|name|#)|.*(mrn|empi|ssn)(id|no)?"
    r"|(pat|pt|subj|hosp(ital)?|chart|study|anon|pseudo)(no|nr|nbr|num|number|key|name|#)"
    r"|(subj|study|anon|pseudo|p|usubj)id|person|participant|member|pt|mpi"
)
_TO_READ = "To read one, use --column OURS=YOURS."

USUAL_NAMES: Mapping[str, Sequence[str]] = {
    "record_id": (*_VISIT_IDS, "pat_enc_csn_id", "visit", "encounter", "record", "note_id", "id"),
    "note_id": ("document_id", "doc_id", "report_id", "sample_id", "record_id", "row_id", "id"),
    "visit_id": (*_VISIT_IDS[1:], "pat_enc_csn_id", "record_id"),
    "patient_id": _PATIENT_IDS,
    "date": ("visit_date", "encounter_date", "note_date", "chartdate", "charttime", *_VISIT_DATES),
    "age": ("age_years", "patient_age"),
    "sex": ("gender", "patient_sex"),
    "text": ("note_text", "note", "transcription"),
    "chief_complaint": ("complaint", "reason_for_visit", "cc"),
    "negated": ("is_negated", "negation", "negex", "is_negative", "neg"),
    "possible": ("is_uncertain", "uncertain", "uncertainty", "is_possible"),
    "hypothetical": ("is_hypothetical", "conditional"),
    "historical": ("is_historical", "history_of"),
    "family": ("is_family",),
    "unit": ("units", "uom", "value_unit"),
    "comparator": ("operator",),
    **dict.fromkeys(("type", "code", "value", "specimen", "kind", "concept", "assertion"), ()),
    **dict.fromkeys(("polarity", "icd", "icd_version", "disease", "symptom", "ignore"), ()),
}


def _no_kinds(_name: str) -> Collection[str]:
    return ()


@dataclass(frozen=True)
class Columns:
    """``own`` maps a column of ours to the user's name for it, or to "" to leave it unread.

    ``LIST_COLUMNS`` may name several, with commas between. ``kinds_of`` tells which kinds of
    concept a column's name stands for: the caller's annotator knows, and no reader does.
    """

    own: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None
    kinds_of: Callable[[str], Collection[str]] = _no_kinds
    _reported: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_date_order(self.date_order)
        if unknown := [name for name in self.own if name not in USUAL_NAMES]:
            raise InputError(
                f"No format has a column {listing(unknown)}. "
                f"Write --column OURS=YOURS, where OURS is one of: {', '.join(USUAL_NAMES)}."
            )

    def spellings(self, name: str) -> Sequence[str]:
        if name not in self.own:
            return () if name == "ignore" else (name, *USUAL_NAMES.get(name, ()))
        given = self.own[name].split(",") if name in LIST_COLUMNS else [self.own[name]]
        return [spelling.strip() for spelling in given if spelling.strip()]

    def found(self, header: Header, *names: str) -> bool:
        """Whether the header has all of these columns."""
        return self.header_with([header], *names) is not None

    def header_with(self, rows: Iterable[Header], *names: str) -> Header | None:
        wanted = [set(map(column_key, self.spellings(name))) for name in names]
        fitting = (r for r in rows if not any(w.isdisjoint(map(column_key, r)) for w in wanted))
        return next(fitting, None)

    def account_for(
        self, file: Source, header: Header, read: Sequence[str], remedy: str = _TO_READ
    ) -> list[str]:
        """List the columns that are not read. One that may be the patient's id is refused."""
        names = [*read, "ignore", SIMULATED_BY]
        known = {"", *(column_key(s) for name in names for s in self.spellings(name))}
        unread = [cell.strip() for cell in header if column_key(cell) not in known]
        if "patient_id" not in self.own and not self.found(header, "patient_id"):
            for name in filter(lambda name: _PATIENT_LIKE.fullmatch(column_key(name)), unread):
                message = (
                    f"the column {name!r} may identify the patient. If it does, add --column "
                    f"'patient_id={name}'. If not, add --column patient_id=."
                )
                raise InputError.at(str(file), None, message)
        self.report_unread(file, unread, remedy)
        return unread

    def report_unread(self, file: object, unread: Sequence[str], remedy: str = "") -> None:
        """Once for a table in many parts."""
        if not self._reported.issuperset(unread):
            self._reported.update(unread)
            log.info("%s: these columns were not read: %s. %s", file, listing(unread, 40), remedy)

    def tables(
        self,
        file: Source,
        required: Sequence[str],
        optional: Sequence[str],
        repeatable: Collection[str] = (),
    ) -> Iterator[Table]:
        """The file in batches. A column that the user has named must be there."""
        optional = [name for name in optional if self.spellings(name)]
        for name in (name for name in (*required, *optional) if name in self.own):
            if not self.header_with(headers(file), name):
                message = f"no column named {self.own[name]!r}. Check --column {name}=..."
                raise InputError.at(str(file), None, message)
        aliases = {name: (*self.spellings(name), name) for name in (*required, *optional)}
        for table in iter_tables(file, required, optional, aliases=aliases, repeatable=repeatable):
            table.date_readers.setdefault("date", DateReader(self.date_order))
            yield _with_plain_ids(table)


def is_total(cell: str) -> bool:
    """Whether a spreadsheet's row of totals starts so."""
    return cell.strip().lower().rstrip(":") in _TOTALS


def _with_plain_ids(table: Table) -> Table:
    """Without a spreadsheet's row of totals, or the ``.0`` of ids that went through floats."""
    frame = table.frame
    for name in filter(table.__contains__, ("record_id", "note_id", "visit_id", "patient_id")):
        if len(frame) and is_total(frame[name].iloc[-1]):
            frame = frame.iloc[:-1]
        if not may_hold(table.frame[name], up_to="."):  # Neither 1E+11 nor 21.0.
            continue
        refuse_rounded(table, name)
        ids = frame[name]
        if ids.str.endswith(".0").any() and ids.str.fullmatch(r"([0-9]+\.0)?").all():
            frame = frame.assign(**{name: ids.str.removesuffix(".0")})
    return replace(table, frame=frame)
