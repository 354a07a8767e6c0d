"""Entries as an index stores them. A document is an entry that has an id and a patient."""

from typing import TYPE_CHECKING

import pyarrow as pa

from hkgdb.core.entries import COLUMNS

if TYPE_CHECKING:
    import pandas as pd

TEXT = pa.large_string()
OWN_MENTIONS = "own_mentions"
_NOT_TEXT = {
    "date": pa.timestamp("s"),
    "end_date": pa.timestamp("s"),
    "age": pa.float32(),
    "value": pa.float64(),
}
# ``broader`` has the ancestors of an entry's codes, and a row of a plain table has the table's
# ``layout``, and a digest of the name of its ``file``.
_KEPT = dict.fromkeys([*COLUMNS, "broader", "layout", "file", OWN_MENTIONS])
DOCUMENTS = pa.schema({name: _NOT_TEXT.get(name, TEXT) for name in _KEPT})
REQUIRED = ("note_id", "text", "patient_id", "type")

NOTE_PREFIX, _VISIT_PREFIX = "note:", "visit:"


def stand_in_prefix(rows: "pd.DataFrame") -> str:
    """For an index that starts with these rows. It keeps note 7 from patient 7 and from visit 7."""
    known = rows.reindex(columns=["patient_id", "visit_id"]).notna()
    return NOTE_PREFIX if known["patient_id"].any() or known["visit_id"].nunique() > 1 else ""


def stand_in_ids(rows: "pd.DataFrame", prefix: str) -> "pd.Series":
    """The patient of entries that name none: one for each visit, or else for each note."""
    ids = rows["part_of"].fillna(rows["note_id"]) if "part_of" in rows else rows["note_id"]
    if "visit_id" not in rows:
        return prefix + ids
    return ((prefix and _VISIT_PREFIX) + rows["visit_id"]).fillna(prefix + ids)


def as_frame(documents: pa.Table) -> "pd.DataFrame":
    """Typed as entries are."""
    from hkgdb.core.records import DETAILS

    frame = documents.to_pandas()
    return frame.astype({"sex": DETAILS["sex"]}) if "sex" in frame else frame
