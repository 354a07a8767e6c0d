"""What one record stands for: a note, a visit, an episode of care or a patient."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hkgdb.core.errors import InputError, listing
from hkgdb.core.records import Records, incidence

Unit = Literal["note", "visit", "episode", "patient"]
UNITS: tuple[Unit, ...] = ("note", "visit", "episode", "patient")
GAP_DAYS = 30

Positions = NDArray[np.integer]


def check_unit(unit: str, gap_days: int = GAP_DAYS) -> None:
    """Refuse a unit or a gap that no data could support."""
    if unit not in UNITS:
        raise InputError(f"There is no unit named {unit!r}. Choose one of: {listing(UNITS)}.")
    if gap_days < 0:
        raise InputError("The gap between episodes cannot be negative. Give a number of days.")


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
    order = earliest_first(records.details["date"])
    return replace(
        records,
        diseases=union_rows(records.diseases, groups, count),
        symptoms=union_rows(records.symptoms, groups, count),
        details=first_known(records.details, groups, count, order),
        provenance=replace(
            records.provenance,
            unit=unit,
            records=count,
            settings=settings | ({"gap_days": gap_days} if unit == "episode" else {}),
        ),
    )


def union_rows(matrix: csr_array, groups: Positions, count: int) -> csr_array:
    """A row per group that is true wherever one of the group's rows is."""
    members = incidence(groups, np.arange(len(groups)), (count, len(groups)))
    union = members @ matrix
    union.sort_indices()
    return union


def earliest_first(dates: pd.Series) -> Positions:
    """Positions by date, with the undated last."""
    seconds = dates.to_numpy().view(np.int64)
    return np.argsort(np.where(dates.isna(), np.iinfo(np.int64).max, seconds), kind="stable")


def first_known(
    details: pd.DataFrame, groups: Positions, count: int, order: Positions
) -> pd.DataFrame:
    """A row per group: in each column, the first value in ``order`` that is not missing."""
    rows = np.append(order, -1)
    columns = {}
    for name, column in details.items():
        ranks = np.flatnonzero(column.notna().to_numpy()[order])
        first = np.full(count, len(order))
        np.minimum.at(first, groups[order[ranks]], ranks)
        columns[name] = column.array.take(rows[first], allow_fill=True)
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


def _groups(details: pd.DataFrame, gap_days: int | None) -> Positions:
    """Each record's group, numbered by patient and time. With no gap, a group is a patient."""
    patients = details["patient_id"].factorize()[0]
    days = details["date"].to_numpy().astype("datetime64[D]")
    order = np.lexsort((days, patients))
    patients, days = patients[order], days[order]
    continues = (patients[1:] == patients[:-1]) & (patients[1:] >= 0)
    if gap_days is not None:
        # A comparison with a missing date is false, which leaves that record alone.
        continues &= np.diff(days) <= np.timedelta64(gap_days, "D")
    groups = np.empty(len(order), dtype=np.int32)
    groups[order] = np.append(0, np.cumsum(~continues))
    return groups
