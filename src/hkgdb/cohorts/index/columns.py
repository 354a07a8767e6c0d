"""What criteria and filters ask of every document of an index, read once."""

from collections.abc import Sequence
from functools import cached_property
from weakref import proxy

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.cohorts.index.reader import Index, Labels, per_index
from hkgdb.core.arrays import Booleans, Floats
from hkgdb.core.arrow import as_numpy
from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import DAYS_IN
from hkgdb.core.mentions import ASSERTIONS

_DAY = 86_400  # Seconds.
_SEXES = ("", "female", "male")  # By the sign of the votes.


class Columns:
    """A number that is unknown is NaN."""

    def __init__(self, index: Index) -> None:
        self._index: Index = proxy(index)

    @cached_property
    def days(self) -> Floats:
        """Counted from 1970."""
        return np.floor(self._given("date") / _DAY)

    @cached_property
    def end_days(self) -> Floats:
        return np.floor(self._given("end_date") / _DAY)

    @cached_property
    def values(self) -> Floats:
        return self._given("value")

    @cached_property
    def ages(self) -> Floats:
        """Where a document states none, the patient's other documents give it."""
        ages, patients = self._stated("age"), self._index.patients
        if not np.isnan(ages).any():
            return ages
        years = self._given("date") / (_DAY * DAYS_IN["year"])
        # Stated ages are rounded down, so the earliest birth that they imply is the nearest.
        births = self._by_patient(np.fmin, years - ages)[patients]
        for others in (years - births).clip(0) + 1e-9, self._by_patient(np.fmax, ages)[patients]:
            ages = np.where(np.isnan(ages), others, ages)
        return ages

    @cached_property
    def latest_ages(self) -> Floats:
        """Of each patient."""
        return self._by_patient(np.fmax, self.ages)

    @cached_property
    def sexes(self) -> NDArray[np.str_]:
        """Of each patient, as most of the documents that state one have it; else empty."""
        votes = np.bincount(self._index.patients, np.nan_to_num(self._stated("sex")))
        return np.array(_SEXES)[np.sign(votes).astype(int)]

    @cached_property
    def statuses(self) -> NDArray[np.uint8]:
        """What the source says of each document, as an ``Assertion``."""
        return self._index.labels("status").mapped(ASSERTIONS.index, 0).astype(np.uint8)

    def of_type(self, *names: str) -> Booleans:
        return self._index.types.mapped(lambda type: name_key(type) in names, False)

    def _given(self, column: str) -> Floats:
        return _numbers(column, [segment.detail(column) for segment in self._index.segments])

    def _stated(self, column: str) -> Floats:
        """Where the source says nothing of a patient's age or sex, a note may."""
        index, given = self._index, self._given(column)
        unknown = np.isnan(self._by_patient(np.fmax, given))[index.patients]
        shares = zip(index.segments, np.split(unknown, index.starts[1:]), strict=False)
        if not (lacking := [segment for segment, share in shares if share.any()]):
            return given
        from hkgdb.cohorts.index.mentions import stated_details

        tables = dict(zip(lacking, stated_details(lacking, index.note_types), strict=True))
        parts = [
            tables[segment][column].combine_chunks()
            if segment in tables
            else segment.detail(column)
            for segment in index.segments
        ]
        return np.where(unknown, _numbers(column, parts), given)

    def _by_patient(self, choice: np.ufunc, numbers: Floats) -> Floats:
        chosen = np.full(len(self._index.patient_ids), np.nan)
        choice.at(chosen, self._index.patients, numbers)
        return chosen


columns_of = per_index(Columns)


def _numbers(column: str, parts: Sequence[pa.Array]) -> Floats:
    """A date is its seconds, and a sex is a vote: 1 for female and -1 for male."""
    if column == "sex":
        return Labels.of(parts).mapped(lambda sex: (sex == "female") - (sex == "male"), np.nan)
    plain = (part.view(pa.int64()) if pa.types.is_timestamp(part.type) else part for part in parts)
    return np.concatenate([np.empty(0), *(as_numpy(part, np.nan) for part in plain)])
