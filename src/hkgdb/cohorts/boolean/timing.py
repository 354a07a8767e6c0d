"""Documents related by their days within each patient's record. Undated ones relate to none."""

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.boolean.criteria import Interval
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.ordered import distinct

# A patient and a day make one sortable key. No gap between dates reaches the next patient's keys.
_LONGEST_GAP = 1 << 23
_DAYS_PER_PATIENT = 4 * _LONGEST_GAP


class Timeline:
    """Documents are given by their ascending numbers."""

    def __init__(self, patients: NDArray[np.int32], days: Floats) -> None:
        self._patients, self._days = patients, days
        self._size = int(patients.max(initial=-1)) + 1

    def near(self, subjects: Integers, anchors: Integers, gap: Interval) -> Integers:
        """The subjects whose day, less that of some anchor, lies within ``gap``."""
        subjects, keys = self._dated(subjects), np.sort(self._keys(self._dated(anchors)))
        low, high = np.clip(gap, -_LONGEST_GAP, _LONGEST_GAP).astype(np.int64)
        own = self._keys(subjects)
        return subjects[
            np.searchsorted(keys, own - low, "right") > np.searchsorted(keys, own - high)
        ]

    def observed(
        self, subjects: Integers, periods: Integers, ends: Floats, around: Interval
    ) -> Integers:
        """The subjects for which one period holds all the days ``around`` theirs."""
        subjects, periods = self._dated(subjects), self._dated(periods)
        periods = periods[np.argsort(self._keys(periods))]
        lengths = np.nan_to_num(ends[periods] - self._days[periods], nan=_LONGEST_GAP)
        starts, own = self._keys(periods), self._keys(subjects)
        latest = np.maximum.accumulate(np.append(-1, starts + lengths.astype(np.int64)))
        low, high = np.clip(around, -_LONGEST_GAP, _LONGEST_GAP).astype(np.int64)
        return subjects[latest[np.searchsorted(starts, own + low, "right")] >= own + high]

    def extreme(self, subjects: Integers, *, last: bool) -> Integers:
        """The subjects on each patient's first day with one, or on the last."""
        subjects = self._dated(subjects)
        patients, days = self._patients[subjects], self._days[subjects] * (-1 if last else 1)
        firsts = np.full(self._size, np.inf)
        np.minimum.at(firsts, patients, days)
        return subjects[days == firsts[patients]]

    def count_days(self, subjects: Integers) -> NDArray[np.int64]:
        """For each patient, the days with a subject. An undated one counts as a day of its own."""
        days = distinct(self._keys(self._dated(subjects))) // _DAYS_PER_PATIENT
        undated = self._patients[subjects[np.isnan(self._days[subjects])]]
        return np.bincount(np.concatenate([days, undated]), minlength=self._size)

    def earliest(self, subjects: Integers) -> Integers:
        """Each patient's earliest subject, or else an undated one; -1 for a patient with none."""
        ordered = subjects[np.argsort(self._days[subjects], kind="stable")]
        owners, firsts = np.unique(self._patients[ordered], return_index=True)
        found = np.full(self._size, -1)
        found[owners] = ordered[firsts]
        return found

    def _dated(self, documents: Integers) -> Integers:
        return documents[~np.isnan(self._days[documents])]

    def _keys(self, dated: Integers) -> NDArray[np.int64]:
        days = self._days[dated].astype(np.int64) + _LONGEST_GAP
        return self._patients[dated].astype(np.int64) * _DAYS_PER_PATIENT + days
