"""A batch of entries as the rows of records: their details, and the concepts that they count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.annotation.annotator import Annotator
from hkgdb.core.arrays import Booleans
from hkgdb.core.concepts import KINDS
from hkgdb.core.entries import NOTE, Entries
from hkgdb.core.mentions import ASSERTIONS, CODED, Assertion, ConceptKey, Mentions
from hkgdb.core.records import DETAILS, incidence, record_details
from hkgdb.loaders.records.row_ids import visit_ids

EXCLUDED = "excluded"  # In place of a kind: a symptom that was looked for and not found.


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
    """``mentions`` has a column per concept. ``details`` keeps the rows' labels, to name a line.

    The details of a visit's own row count before those of the entries ``within_visits``.
    """

    details: pd.DataFrame
    mentions: csr_array
    concepts: Sequence[ConceptKey]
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
    rows = entries.rows
    counted, findings = found.counted() & ~_history_codes(rows, found), found.of_kind(*KINDS)
    excluded = (found.assertion == Assertion.NEGATED) & (found.start == CODED)
    excluded &= found.of_kind("symptom")
    kept = (counted & findings) | excluded
    details = rows.filter(DETAILS).assign(record_id=_record_ids(rows, unit))
    starts = _run_starts(details)
    if unit != "note" and (lone := _lone_answers(rows)).any():
        # With those that say nothing gone, the next row may start its run.
        starts |= lone | np.roll(lone, 1)
        starts &= ~lone | (np.bincount(found.entry[kept], minlength=len(rows)) > 0)
    columns = found.concept + excluded * np.int32(len(found.concepts))
    concepts = [*found.concepts, *((EXCLUDED, name) for _, name in found.concepts)]
    runs = (np.cumsum(starts, dtype=np.int32) - 1)[found.entry]
    details = details if starts.all() else details[starts]
    mentions = incidence(runs[kept], columns[kept], (len(details), len(concepts)))
    within = unit != "note" and "note_id" in rows and not (rows["type"] == "encounter").all()
    details = record_details(details).set_axis(details.index)
    set_aside = Counter(entries.set_aside) + _uncounted(found.take(findings & ~counted))
    read = len(rows) if rows.index.is_unique else rows.index.nunique()
    return (
        Piece(details, mentions, concepts, entries.file, within, entries.layout),
        Tally(read, found.codes, set_aside, found.unmapped, set(found.own_concepts)),
    )


def _history_codes(rows: pd.DataFrame, found: Mentions) -> Booleans:
    """The mentions that are past by their code, as in Z85.3. Such a code is not the disease."""
    past = (found.assertion == Assertion.HISTORICAL) & (found.start == CODED)
    if past.any() and "status" in rows:
        past &= rows["status"].isna().to_numpy()[found.entry]
    return past


def _lone_answers(rows: pd.DataFrame) -> Booleans:
    """Observations outside any visit. One with no finding, such as a survey's, makes no record."""
    if "visit_id" in rows and not rows["visit_id"].hasnans:
        return np.zeros(len(rows), bool)
    said = rows.reindex(columns=["type", "status", "visit_id"])
    answers = (said["type"] == "observation") | (said["status"] == "family")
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


def _run_starts(details: pd.DataFrame) -> np.ndarray:
    """False where a row repeats the details above it, as the mentions of one record do."""
    starts = np.ones(len(details), dtype=bool)
    starts[1:] = _changes(details["record_id"])
    if not starts.all():
        for name in details.columns.drop("record_id"):
            starts[1:] |= _changes(details[name])
    return starts


def _changes(column: pd.Series) -> np.ndarray:
    """Whether each value after the first differs from the one above. Missing values are alike."""
    values, known = column.array, column.notna().to_numpy()
    return np.asarray(values[1:] != values[:-1]) & (known[1:] | known[:-1])
