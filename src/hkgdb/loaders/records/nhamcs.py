"""CDC's National Hospital Ambulatory Medical Care Survey of emergency visits, as CSV or SAS."""

import io
import struct
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from hkgdb.compute.parallel import map_tasks
from hkgdb.core.entries import Entries, joined_findings
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.ehr.entries import per_distinct
from hkgdb.loaders.records.columns import Columns, Header
from hkgdb.loaders.records.digits import plain_digits
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import of_visits
from hkgdb.loaders.records.visits import table_entries
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.grid import Source, decompressed, format_suffix, lines_from, read_whole
from hkgdb.loaders.tables.reading import iter_tables

SAS_SUFFIX = ".sas7bdat"
MAX_SAS_BYTES = 1 << 30
LAST_ICD9_YEAR = 2015

# The ICD-10-CM category of each box. Those for any cancer, any substance abuse, and a past stroke
# or embolism name no one present disease.
CHRONIC_CONDITIONS = {
    "ETOHAB": "F10",
    "ALZHD": "F03",
    "ASTHMA": "J45",
    "CKD": "N18",
    "COPD": "J44",
    "CHF": "I50",
    "CAD": "I25",
    "DEPRN": "F32",
    "DIABTYP1": "E10",
    "DIABTYP2": "E11",
    "DIABTYP0": "E11",
    "ESRD": "N186",
    "EDHIV": "B20",
    "HYPLIPID": "E785",
    "HTN": "I10",
    "OBESITY": "E66",
    "OSA": "G4733",
    "OSTPRSIS": "M81",
}

_REASONS, _DIAGNOSES, _DOUBTS = (
    [f"{name}{i}" for i in range(1, 6)] for name in ("RFV", "DIAG", "PRDIAG")
)
_OPTIONAL = ("VMONTH", "AGE", "SEX", *_REASONS[1:], *_DIAGNOSES[1:], *_DOUBTS)


class Site(NamedTuple):
    """The column that says where a visit took place. Its ``mark`` keeps two surveys' ids apart."""

    column: str
    mark: str = ""


_HOSPITAL = Site("HOSPCODE")


def find_header(rows: Sequence[Header], columns: Columns) -> Header | None:
    return columns.header_with(rows, "RFV1", "DIAG1")


def entries(request: Request, site: Site = _HOSPITAL) -> Iterator[Entries]:
    boxes = tuple(CHRONIC_CONDITIONS) if request.options.chronic_conditions else ()
    required = "YEAR", site.column, "PATCODE", "RFV1", "DIAG1"
    for file in request.files:
        read = _sas_tables if format_suffix(file) == SAS_SUFFIX else iter_tables
        yield from map_tasks(
            partial(_entries, site, boxes), read(file, required, _OPTIONAL + boxes)
        )


def _entries(site: Site, boxes: Sequence[str], table: Table) -> Entries:
    year, place, patient = (_whole_numbers(table, n) for n in ("YEAR", site.column, "PATCODE"))
    table.refuse(~year.between(1992, 2100), "YEAR must be a year of the survey, like 2021.")
    ids = year.astype("str") + f"-{site.mark}" + place.astype("str") + "-" + patient.astype("str")
    rows = of_visits(_details(table, year), ids)
    written = pd.concat(table.frame[name] for name in _REASONS if name in table)
    reasons = per_distinct(_reasons, written).dropna()
    complaints = reasons != ""
    diagnoses, set_aside = _diagnoses(table, year)
    set_aside["reasons for visit that name no symptom or disease"] = int((~complaints).sum())
    ticked = [
        pd.Series(f"icd10:{CHRONIC_CONDITIONS[box]}", rows.index[table.numbers(box) == 1], "str")
        for box in boxes
        if box in table
    ]
    codes = pd.concat([reasons[complaints], diagnoses, *ticked])
    return table_entries(table, rows.assign(codes=joined_findings(codes, rows.index)), set_aside)


def _whole_numbers(table: Table, name: str) -> pd.Series:
    numbers = table.numbers(name)
    table.refuse(numbers % 1 != 0, f"{name} must be a whole number: it identifies the visit.")
    return numbers.astype(int)


def _details(table: Table, year: pd.Series) -> pd.DataFrame:
    """The survey gives a visit's month but not its day, and marks a blank with a negative code."""
    details = pd.DataFrame(index=table.frame.index)
    if "VMONTH" in table:
        month = table.numbers("VMONTH")
        months = ((year - 1970) * 12 + month - 1).where(month.between(1, 12))
        details["date"] = months.to_numpy().astype("datetime64[M]").astype("datetime64[s]")
    if "AGE" in table:
        details["age"] = table.numbers("AGE").where(lambda age: age >= 0)
    if "SEX" in table:
        details["sex"] = table.choices("SEX", {"1": "female", "2": "male", "-9": None, "": None})
    return details


def _reasons(cells: pd.Series) -> pd.Series:
    """The code of a symptom or disease, "" for another reason, and missing for a blank."""
    codes = plain_digits(cells)
    return ("rfv:" + codes).where(codes.str.match("[12]"), "").where(codes.str.match(r"[1-8]\d"))


def _codes(cells: pd.Series) -> pd.Series:
    """The code of a diagnosis, "" for an entry that is none, and missing for a blank."""
    codes = cells.str.upper().str.rstrip("-")
    given = codes.str.match(r"\w") & ~codes.isin(["00000", "NA"])
    return codes.mask(codes.str.match("V99|ZZZ"), "").where(given)


def _diagnoses(table: Table, year: pd.Series) -> tuple[pd.Series, dict[str, int]]:
    names = [name for name in _DIAGNOSES if name in table]
    codes = per_distinct(_codes, pd.concat(table.frame[name] for name in names))
    doubts = [table.numbers(f"PR{name}") if f"PR{name}" in table else year * 0 for name in names]
    doubted = pd.concat(doubts).to_numpy() == 1
    coded = (codes.fillna("") != "").to_numpy()
    sure = codes[coded & ~doubted]
    systems = pd.Series("icd10:", year.index, "str").mask(year <= LAST_ICD9_YEAR, "icd9:")
    return systems.reindex(sure.index) + sure, {
        "diagnoses marked probable, questionable or rule-out": int((coded & doubted).sum()),
        "entries that are no diagnosis, such as 'left before being seen'": int((codes == "").sum()),
    }


def _sas_tables(file: Source, required: Sequence[str], optional: Sequence[str]) -> Iterator[Table]:
    with decompressed(file) as stream:
        content = io.BytesIO(read_whole(file, stream, MAX_SAS_BYTES, "Give one year per file."))
    try:
        with pd.read_sas(content, format="sas7bdat", encoding=None, chunksize=4096) as chunks:
            wanted = {*required, *optional}
            frame = pd.concat(
                chunk[[name for name in chunk if name.upper() in wanted]] for chunk in chunks
            ).rename(columns=str.upper)
            if len(frame) < chunks.row_count:
                raise ValueError("it is cut short")
    except (ValueError, IndexError, AssertionError, struct.error) as error:
        message = f"this is not a readable SAS data set ({error}). Download it again."
        raise InputError.at(str(file), None, message) from error
    if missing := [name for name in required if name not in frame]:
        message = (
            f"no column named {listing(missing)}. SAS is read as NHAMCS, or with --format namcs."
        )
        raise InputError.at(str(file), None, message)
    yield Table(str(file), frame.apply(_as_text), lines_from(1))


def _as_text(column: pd.Series) -> pd.Series:
    """SAS has floats and bytes; these are the cells that a CSV of the same data has."""
    codes, values = column.factorize(use_na_sentinel=False)
    texts = [v.decode("latin-1").strip() if isinstance(v, bytes) else f"{v:.0f}" for v in values]
    return pd.Series(texts, dtype="str").replace("nan", "").take(codes).set_axis(column.index)
