"""An index's documents and stored mentions as the pieces of records, as ``ingest`` makes them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from hkgdb.annotation.pieces import Piece, Tally, piece_of
from hkgdb.cohorts.index.annotated import AnnotatedIndex
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.patients import is_stand_in
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.arrays import Booleans
from hkgdb.core.entries import COLUMNS, Entries
from hkgdb.core.ordered import distinct, runs
from hkgdb.core.records import DETAILS

_READ = [name for name in (*COLUMNS, "layout") if name != "text"]


def recorded_documents(index: Index, annotated: AnnotatedIndex) -> Booleans:
    """Every row of a plain table belongs to a record. Of an export, tests and drugs do not."""
    return annotated.records_findings | (index.labels("layout").places >= 0)


def cohort_pieces(
    index: Index, annotated: AnnotatedIndex, chosen: Booleans
) -> Iterator[tuple[Piece, Tally]]:
    """By visit. An encounter's own details count before those of the entries within it."""
    columns, shared = columns_of(index), _shared_visits(index)
    sexes = pd.Series(columns.sexes).replace("", None).astype(DETAILS["sex"]).array
    is_encounter = columns.of_type("encounter")
    for start, end, found in zip(
        index.starts, index.starts[1:], annotated.mentions.by_segment(), strict=False
    ):
        for encounters in True, False:
            own = chosen[start:end] & (is_encounter[start:end] == encounters)
            if len(numbers := start + np.flatnonzero(own)):
                rows = index.read(numbers, _READ)
                rows["age"] = columns.ages[numbers].astype(np.float32)
                rows["sex"] = sexes[index.patients[numbers]]
                kept = found.take(own[found.entry])
                kept = replace(kept, entry=(np.cumsum(own) - 1)[kept.entry])
                yield piece_of(Entries(_with_source_ids(rows, index, shared)), kept, "visit")


def _shared_visits(index: Index) -> pd.Series:
    """The ids of visits that several patients have, as where each patient's count from 1."""
    ids, visits = index.labels("visit_id")
    owners = distinct(visits.astype(np.int64) << 32 | index.patients)
    numbers, patients = runs(owners[owners >= 0] >> 32)
    return ids.take(numbers[patients > 1]).to_pandas()


def _with_source_ids(rows: pd.DataFrame, index: Index, shared: pd.Series) -> pd.DataFrame:
    """A stand-in is no patient. In an export, a visit of two patients is a misfiled entry."""
    patients, visits = rows["patient_id"], rows["visit_id"]
    apart = visits.isin(shared) & rows["layout"].notna()
    return rows.assign(
        patient_id=patients.mask(is_stand_in(rows, index.stand_in_prefix)),
        visit_id=visits.mask(apart, patients + "@" + visits),
    )
