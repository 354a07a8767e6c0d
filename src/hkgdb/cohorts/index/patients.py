"""A patient is one person, be it one whom the source names or a stand-in."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from hkgdb.annotation.reused_ids import check_same_patients
from hkgdb.cohorts.index.documents import TEXT, as_frame, stand_in_ids
from hkgdb.cohorts.index.segment import Segment
from hkgdb.core.entries import COLUMNS
from hkgdb.core.errors import InputError
from hkgdb.core.records import DETAILS

_IDS = ("note_id", "patient_id", "visit_id", "part_of")
_MOST_UNLIKE = 0.25  # Of the visits of a file.


def is_stand_in(rows: pd.DataFrame, prefix: str) -> pd.Series:
    return rows["patient_id"] == stand_in_ids(rows, prefix)


def patients_by_visit(segments: Sequence[Segment], prefix: str) -> dict[str, pa.Array]:
    """A stand-in gives way to the patient whom the visit's other documents name.

    Gives all patients of each segment in which that happens, by its name.
    """
    visited = [segment for segment in segments if "visit_id" in segment.details]
    if not any(
        is_stand_in(_ids(segment).dropna(subset="visit_id"), prefix).any() for segment in visited
    ):
        return {}
    frames = {segment.name: _ids(segment) for segment in visited}
    named = (rows[~is_stand_in(rows, prefix)] for rows in frames.values())
    pairs = pd.concat(rows[["visit_id", "patient_id"]].drop_duplicates() for rows in named)
    pairs = pairs.dropna().drop_duplicates().drop_duplicates("visit_id", keep=False)
    owners, changed = pairs.set_index("visit_id")["patient_id"], {}
    for name, rows in frames.items():
        found = rows["visit_id"][is_stand_in(rows, prefix)].map(owners).dropna()
        if len(found):
            patients = found.reindex(rows.index).fillna(rows["patient_id"])
            changed[name] = pa.chunked_array(patients, TEXT).combine_chunks()
    return changed


def check_stand_ins(segments: Sequence[Segment]) -> None:
    """Where stand-ins have no prefix, a later patient, visit or note could have the id of one."""
    rows = pd.concat(map(_ids, segments), ignore_index=True)
    own = is_stand_in(rows, "")
    kinds = own.astype(int) + (own & rows["visit_id"].notna() if "visit_id" in rows else 0)
    if kinds.nunique() > 1 and (kinds.groupby(rows["patient_id"]).nunique() > 1).any():
        raise InputError(
            "The first documents have no patient_id, so the id of their note or visit stands in, "
            "and other documents have the same id for something else. Nothing was indexed. Index "
            "all files with --replace, and start with documents that have a patient_id."
        )


def check_visits(old: Sequence[Segment], new: Sequence[Segment], prefix: str) -> None:
    """With no patient to go by, files of one layout must not say other things of one visit.

    Where a file was cut into pieces, only the visits at the cuts are unlike.
    """
    frames = [
        rows[is_stand_in(rows, prefix)].dropna(subset="visit_id").assign(new=segment in new)
        for segment in [*old, *new]
        if "file" in segment.details and len(rows := _ids(segment, "layout", "file"))
    ]
    if not frames or (rows := pd.concat(frames, ignore_index=True)).empty:
        return
    visit, file = ["visit_id", "layout"], ["file", "new"]
    if len(rows[file].drop_duplicates()) == 1:
        return
    rows["all"] = rows.groupby(visit)["note_id"].transform("nunique")
    parts = rows.groupby([*visit, *file]).agg(own=("note_id", "nunique"), all=("all", "first"))
    unlike = ~(parts["own"] == parts["all"]).groupby(visit).transform("any")
    unlike = unlike[unlike.index.get_level_values("new")]
    if (unlike.groupby(file).mean() > _MOST_UNLIKE).any():
        raise InputError(
            "Some visits with no patient_id come again with other rows, as if each file were "
            "numbered from 1. Nothing was indexed. Give each visit an id of its own. If they are "
            "the same visits, add --corrected."
        )


def check_patients(old: Sequence[Segment], new: Sequence[Segment], prefix: str) -> None:
    """Another hospital may also number its patients from 1."""
    old, new = ([s for s in part if {"age", "sex"} & {*s.details}] for part in (old, new))
    if old and new:
        added = pa.chunked_array([segment.patients.dictionary for segment in new]).unique()
        if held := [rows for segment in old if len(rows := _people(segment, added, prefix))]:
            shared = pa.array(pd.concat(held)["patient_id"].unique())
            check_same_patients(pd.concat(held), pd.concat(_people(s, shared, prefix) for s in new))


def _people(segment: Segment, patient_ids: pa.Array, prefix: str) -> pd.DataFrame:
    rows = segment.rows_of(patient_ids)
    details = ("date", "age", "sex")
    found = as_frame(segment.documents(rows, (*_IDS, *details)))
    found = found.reindex(columns=[*_IDS, *details])
    found = found.astype({name: (COLUMNS | DETAILS)[name] for name in found})
    return found[~is_stand_in(found, prefix)]


def _ids(segment: Segment, *others: str) -> pd.DataFrame:
    known = [name for name in (*_IDS, *others) if name in segment.details]
    return pa.table({name: segment.detail(name).cast(TEXT) for name in known}).to_pandas()
