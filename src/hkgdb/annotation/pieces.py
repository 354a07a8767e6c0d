"""A batch of entries as the rows of records: their details, and the concepts that they count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.marks import EXCLUDED, Marks, marks_of
from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.columns import gathered, numbered, run_starts
from hkgdb.core.concepts import KINDS, name_key
from hkgdb.core.entries import NOTE, Entries
from hkgdb.core.mentions import ASSERTIONS, CODED, Assertion, ConceptKey, Mentions
from hkgdb.core.records import DETAILS, record_details
from hkgdb.loaders.records.row_ids import visit_ids


@dataclass
class Tally:
    """What became of the rows, codes and names that were read."""

    rows: int = 0
    codes: int = 0
    set_aside: Counter[str] = field(default_factory=Counter)
    unmapped: Counter[str] = field(default_factory=Counter)
    own_concepts: set[ConceptKey] = field(default_factory=set)

    def add(self, other: "Tally") -> None:
        self.rows += other.rows
        self.codes += other.codes
        self.set_aside.update(other.set_aside)
        self.unmapped.update(other.unmapped)
        self.own_concepts.update(other.own_concepts)


@dataclass(frozen=True, eq=False)
class Piece:
    """``details`` keeps the rows' labels, to name a line.

    The details of a visit's own row count before those of the entries ``within_visits``.
    """

    details: pd.DataFrame
    marks: Sequence[Marks]
    file: str = ""
    within_visits: bool = False
    layout: str = ""


def annotated_piece(annotator: Annotator, unit: str, entries: Entries) -> tuple[Piece, Tally]:
    """By note, an export's other entries are left out; every row of a plain table is a note."""
    rows, set_aside = entries.rows, Counter(entries.set_aside)
    if unit == "note" and not entries.layout:
        is_note = rows["type"] == NOTE
        set_aside["entries that are not notes"] += int((~is_note).sum())
        rows = rows[is_note]
    rows, found, passed_over = annotator.for_records(rows)
    set_aside.update(passed_over)
    return piece_of(replace(entries, rows=rows, set_aside=set_aside), found, unit)


def piece_of(entries: Entries, found: Mentions, unit: str) -> tuple[Piece, Tally]:
    """The entries with the mentions that were found in them, by note or by visit."""
    rows, coded, findings = entries.rows, found.start == CODED, found.of_kind(*KINDS)
    counted = found.counted() & ~_history_codes(rows, found, coded)
    excluded = found.are(Assertion.NEGATED, "symptom") & coded
    columns = found.concept + excluded * np.int32(len(found.concepts))
    concepts = [*found.concepts, *((EXCLUDED, name) for _, name in found.concepts)]
    kept = replace(found, concept=columns).take((counted & findings) | excluded)
    details, places = _record_rows(rows, unit, kept.entry)
    marks = marks_of(places, kept.concept, concepts, len(details))
    within = unit != "note" and "note_id" in rows and not _of_type(rows, "encounter").all()
    uncounted = _uncounted(found.take(np.flatnonzero(findings & ~counted)))
    read = len(rows) if rows.index.is_unique else rows.index.nunique()
    set_aside = Counter(entries.set_aside) + uncounted
    return (
        Piece(details, marks, entries.file, within, entries.layout),
        Tally(read, found.codes, set_aside, found.unmapped, set(found.own_concepts)),
    )


def _record_rows(rows: pd.DataFrame, unit: str, said: Integers) -> tuple[pd.DataFrame, Integers]:
    """The details of each run of rows that have the same, as the mentions of one record do.

    ``said`` has the row of each mention. The second result has its run.
    """
    details = {name: rows[name] for name in DETAILS if name in rows}
    ids = _record_ids(rows, unit)
    starts = run_starts(ids)
    for column in () if starts.all() else details.values():
        starts |= run_starts(column)
    if unit != "note" and (lone := _lone_answers(rows)).any():
        # With those that say nothing gone, the next row may start its run.
        starts |= lone | np.roll(lone, 1)
        starts &= ~lone | (np.bincount(said, minlength=len(rows)) > 0)
    firsts = slice(None) if starts.all() else np.flatnonzero(starts)
    chosen = {name: cells.array[firsts] for name, cells in (details | {"record_id": ids}).items()}
    return record_details(chosen, rows.index[firsts]), starts.cumsum(dtype=np.int32).take(said) - 1


def _of_type(rows: pd.DataFrame, type: str) -> Booleans:
    places, types = numbered(rows["type"])
    return gathered(np.array([*(name_key(name) == type for name in types), False]), places)


def _history_codes(rows: pd.DataFrame, found: Mentions, coded: Booleans) -> Booleans:
    """The mentions that are past by their code, as in Z85.3. Such a code is not the disease."""
    past = found.are(Assertion.HISTORICAL) & coded
    if past.any() and "status" in rows:
        past &= rows["status"].isna().to_numpy()[found.entry]
    return past


def _lone_answers(rows: pd.DataFrame) -> Booleans:
    """Observations outside any visit. One with no finding, such as a survey's, makes no record."""
    if "visit_id" in rows and not rows["visit_id"].hasnans:
        return np.zeros(len(rows), bool)
    said = rows.reindex(columns=["type", "status", "visit_id"])
    answers = _of_type(said, "observation") | (said["status"] == "family")
    return (answers & said["visit_id"].isna()).to_numpy(bool)


def _record_ids(rows: pd.DataFrame, unit: str) -> pd.Series:
    if unit != "note" or "note_id" not in rows:
        return visit_ids(rows)
    return rows["part_of"].fillna(rows["note_id"]) if "part_of" in rows else rows["note_id"]


def _uncounted(found: Mentions) -> Counter[str]:
    counts: Counter[str] = Counter()
    for place, rows in ("in text", found.start != CODED), ("by code or name", found.start == CODED):
        for assertion, count in enumerate(np.bincount(found.assertion[rows]).tolist()):
            counts[f"{ASSERTIONS[assertion]} mentions {place}"] = count
    return counts
