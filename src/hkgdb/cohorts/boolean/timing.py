"""Documents related by their days within each patient's record. Undated ones relate to none."""

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.boolean.columns import Mask
from hkgdb.cohorts.boolean.criteria import Interval

# A patient and a day make one sortable key. No gap between dates reaches the next patient's keys.
_LONGEST_GAP = 1 << 23
_DAYS_PER_PATIENT = 4 * _LONGEST_GAP


class Timeline:
    def __init__(self, patients: NDArray[np.int32], days: NDArray[np.float64]) -> None:
        self._patients, self._days = patients, days
        self._dated = ~np.isnan(days)
        self._size = int(patients.max(initial=-1)) + 1

    def near(self, subjects: Mask, anchors: Mask, gap: Interval) -> Mask:
        """The subjects whose day, less that of some anchor, lies within ``gap``."""
        met, keys = subjects & self._dated, np.sort(self._keys(anchors))
        low, high = np.clip(gap, -_LONGEST_GAP, _LONGEST_GAP).astype(np.int64)
        own = self._keys(met)
        met[met] = np.searchsorted(keys, own - low, "right") > np.searchsorted(keys, own - high)
        return met

    def extreme(self, subjects: Mask, *, last: bool) -> Mask:
        """The subjects on each patient's first day with one, or on the last."""
        met = subjects & self._dated
        patients, days = self._patients[met], self._days[met] * (-1 if last else 1)
        firsts = np.full(self._size, np.inf)
        np.minimum.at(firsts, patients, days)
        met[met] = days == firsts[patients]
        return met

    def count_days(self, subjects: Mask) -> NDArray[np.int64]:
        """For each patient, the days with a subject. An undated one counts as a day of its own."""
        keys = np.sort(self._keys(subjects))
        days = keys[np.diff(keys, prepend=-1) > 0] // _DAYS_PER_PATIENT
        owners = np.concatenate([days, self._patients[subjects & ~self._dated]])
        return np.bincount(owners, minlength=self._size)

    def _keys(self, documents: Mask) -> NDArray[np.int64]:
        dated = np.flatnonzero(documents & self._dated)
        days = self._days[dated].astype(np.int64) + _LONGEST_GAP
        return self._patients[dated].astype(np.int64) * _DAYS_PER_PATIENT + days
