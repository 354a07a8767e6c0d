"""Notes or visits joined into coarser records: visits, episodes of care or patients."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.records import Records, incidence
from hkgdb.core.unit_choices import GAP_DAYS, UNITS, check_unit

_NEVER = 1 << 50  # Seconds. It is after every date.


def regroup(records: Records, unit: str, gap_days: int = GAP_DAYS) -> Records:
    """The records joined into a coarser unit, each with the details of its earliest part.

    A gap of more than ``gap_days`` calendar days starts a new episode; notes of one day make a
    visit. A record that lacks the patient or date that the unit needs stays a record of its own.
    """
    check_unit(unit, gap_days)
    settings = records.provenance.settings
    if unit == records.provenance.unit and (
        unit != "episode" or gap_days == settings.get("gap_days", GAP_DAYS)
    ):
        return records
    _check_support(records, unit)
    groups = _groups(records.details, {"visit": 0, "episode": gap_days}.get(unit))
    count = int(groups.max()) + 1
    details = first_known(records.details, groups, count)
    settings = settings | ({"gap_days": gap_days} if unit == "episode" else {})
    provenance = replace(records.provenance, unit=unit, records=count, settings=settings)
    return replace(joined_records(records, groups, details), provenance=provenance)


def joined_records(records: Records, groups: Integers, details: pd.DataFrame) -> Records:
    """A record per group, with these details and all the mentions of its members."""
    matrices = {
        name: union_rows(matrix, groups, len(details))
        for name in ("diseases", "symptoms", "excluded")
        if (matrix := getattr(records, name)) is not None
    }
    return replace(records, details=details, **matrices)


def union_rows(matrix: csr_array, groups: Integers, count: int) -> csr_array:
    """A row per group that is true wherever one of the group's rows is. A group of -1 is none."""
    if groups.min(initial=0) == 0 and np.all(groups[:-1] <= groups[1:]):
        # Neighbours join by dropping the bounds between them.
        ends = matrix.indptr[np.append(0, np.bincount(groups, minlength=count).cumsum())]
        union = csr_array((matrix.data, matrix.indices, ends), (count, matrix.shape[1]), copy=True)
        union.sum_duplicates()
        return union
    members = np.flatnonzero((groups >= 0) & (np.diff(matrix.indptr) > 0))
    union = incidence(groups[members], members, (count, len(groups))) @ matrix
    union.sort_indices()
    return union


def first_known(
    details: pd.DataFrame, groups: Integers, count: int, later: Booleans | bool = False
) -> pd.DataFrame:
    """A row per group: in each column, the earliest value that is not missing.

    Undated rows come after the dated, and those marked ``later`` after all others. The groups are
    numbered already, so this is several times as quick as Arrow's grouping by hash.
    """
    dates = details["date"].to_numpy()
    times = np.where(np.isnat(dates), _NEVER, dates.view(np.int64)) + later * (2 * _NEVER)

    def least(values: Integers, owners: Integers) -> Integers:
        found = np.full(count, 4 * _NEVER)
        np.minimum.at(found, owners, values)
        return found

    def first(rows: Integers) -> Integers:
        owners, own_times = groups[rows], times[rows]
        earliest = own_times == least(own_times, owners)[owners]
        found = least(rows[earliest], owners[earliest])
        return np.where(found < len(groups), found, -1)

    of_all, columns = first(np.arange(len(groups))), {}
    for name, column in details.items():
        rows = first(np.flatnonzero(column.notna())) if column.hasnans else of_all
        columns[name] = column.array.take(rows, allow_fill=True)
    return pd.DataFrame(columns, copy=False)


def _check_support(records: Records, unit: str) -> None:
    current, details = records.provenance.unit, records.details
    known = details["patient_id"].notna()
    if UNITS.index(unit) <= UNITS.index(current):
        reason = f"its records are whole {current}s, which cannot be split"
    elif not known.any():
        reason = "its records have no patient ids"
    elif unit != "patient" and not (known & details["date"].notna()).any():
        reason = "its records have no dates"
    else:
        return
    raise InputError(f"Dataset {records.provenance.name!r} cannot be grouped by {unit}: {reason}.")


def _groups(details: pd.DataFrame, gap_days: int | None) -> Integers:
    """Each record's group, numbered by patient and time. With no gap, a group is a patient."""
    patients = details["patient_id"].factorize()[0].astype(np.int32)
    days = details["date"].to_numpy().astype("datetime64[D]")
    order = np.lexsort((days, patients)).astype(np.int32)
    patients, days = patients[order], days[order]
    continues = (patients[1:] == patients[:-1]) & (patients[1:] >= 0)
    if gap_days is not None:
        # A comparison with a missing date is false, which leaves that record alone.
        continues &= np.diff(days) <= np.timedelta64(gap_days, "D")
    groups = np.empty(len(order), dtype=np.int32)
    groups[order] = np.cumsum(np.append(False, ~continues), dtype=np.int32)
    return groups
