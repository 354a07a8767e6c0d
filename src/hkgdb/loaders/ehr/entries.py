"""Entries: the rows of a health record system, which serve both as documents and as records.

A frame of entries has the columns of ``core.documents``, all of one ``type``, and may have
``visit_id``; ``codes`` in place of ``code``, best first with spaces between; and ``aside``, the
reason why an entry does not count. A coded entry's ``name`` is its code's name. A note that is
``outside`` the visits being read is a document, but part of no record.
"""

from collections.abc import Callable, Collection, Iterator

import pandas as pd

from hkgdb.core.documents import NOTE
from hkgdb.core.records import DETAILS
from hkgdb.loaders.records.batch import UNCODED, Batch
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import visit_ids

EntryReader = Callable[[Request, Collection[str]], Iterator[pd.DataFrame]]

# A complaint is free text about a visit that is not a note of its own.
RECORD_TYPES = ("encounter", "complaint", "diagnosis", "observation", NOTE)
TYPES = (*RECORD_TYPES, "demographics", "medication", "lab", "vital", "procedure")
FINDING_SYSTEMS = ("snomed", "icd9", "icd10")


def entry_documents(read: EntryReader) -> Callable[[Request, bool], Iterator[pd.DataFrame]]:
    def documents(request: Request, notes_only: bool) -> Iterator[pd.DataFrame]:
        for entries in read(request, [NOTE] if notes_only else TYPES):
            if "codes" in entries:
                entries = entries.assign(code=entries["codes"].str.replace(" .*", "", regex=True))
            yield entries[entries["aside"].isna()] if "aside" in entries else entries

    return documents


def entry_batches(read: EntryReader) -> Callable[[Request], Iterator[Batch]]:
    def batches(request: Request) -> Iterator[Batch]:
        return (_batch(e, request.root) for e in read(request, RECORD_TYPES) if len(e))

    return batches


def words(*parts: pd.Series) -> pd.Series:
    """The parts of each row that are there, with spaces between."""
    text = parts[0].astype("str").fillna("")
    for part in parts[1:]:
        text = (text + " " + part.astype("str").fillna("")).str.strip()
    return text


def findings(observations: pd.DataFrame) -> pd.DataFrame:
    """Most observations are survey answers, which are no disease or symptom."""
    finding = observations["codes"].str.contains("|".join(f"{s}:" for s in FINDING_SYSTEMS))
    reasons = [
        (observations["aside"].notna(), observations["aside"]),
        (~finding, "observations with no SNOMED CT or ICD code"),
        (observations["denied"], "observations answered no, absent or 0"),
    ]
    return observations.assign(aside=observations["aside"].case_when(reasons))


def _batch(entries: pd.DataFrame, root: str) -> Batch:
    kind = entries["type"].iloc[0]
    if "outside" in entries:
        reason = pd.Series("notes of no ED stay", entries.index, "str")
        entries = entries.assign(aside=reason.where(entries["outside"]))
    entries = entries.reindex(
        columns=[*DETAILS, "visit_id", "note_id", "text", "codes", "name", "aside"]
    )
    set_aside = entries["aside"].value_counts().to_dict()
    entries = entries[entries["aside"].isna()].astype({"codes": "str", "name": "str", **DETAILS})
    rows = entries[list(DETAILS)].assign(record_id=entries["visit_id"].astype("str"))
    coded = entries["codes"].notna() & (kind != "encounter")
    if kind == "diagnosis":
        set_aside[UNCODED] = int((~coded).sum())
    if kind == NOTE:
        rows["note_id"] = entries["note_id"]
    if kind != "encounter" and not coded.all():
        rows["text"] = entries["text"].mask(coded, "")
    rows["record_id"] = visit_ids(rows, entries["note_id"])
    codes = entries["codes"][coded] + "\t" + entries["name"][coded].fillna("")
    return Batch(rows, codes, set_aside=set_aside, file=root, within_visits=kind != "encounter")
