from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hkgdb.core.errors import InputError
from hkgdb.core.provenance import DatasetProvenance
from hkgdb.core.records import Records, incidence, record_details
from hkgdb.core.units import regroup


def notes(rows, unit="note"):
    """Each note mentions a disease of its own, so a record's diseases tell its parts."""
    count = len(rows)
    names = tuple(map(str, range(count)))
    details = pd.DataFrame(rows, columns=["patient_id", "date", "age", "sex"][: len(rows[0])])
    return Records(
        diseases=incidence(range(count), range(count), (count, count)),
        symptoms=incidence(range(count), [0] * count, (count, 1)),
        disease_names=names,
        symptom_names=("fever",),
        details=record_details(details.assign(record_id=names)),
        provenance=DatasetProvenance(name="ed", format="notes", unit=unit),
    )


def parts(records):
    return sorted(np.flatnonzero(row).tolist() for row in records.diseases.toarray())


def test_a_gap_of_more_than_thirty_days_starts_an_episode():
    days = ["2020-01-01 00:05", "2020-01-31 23:00", "2020-03-01 12:00", "2020-04-01 00:00"]
    episodes = regroup(notes([("a", day) for day in days]), "episode")
    assert parts(episodes) == [[0, 1, 2], [3]]
    assert (episodes.provenance.unit, episodes.provenance.records) == ("episode", 2)
    assert episodes.provenance.settings == {"gap_days": 30}


def test_details_are_those_of_the_earliest_part_that_has_them():
    rows = [("a", "2021-01-01", 41, "male"), ("a", None, 7, None), ("a", "2020-01-01", 40, None)]
    patient = regroup(notes(rows), "patient").details.iloc[0]
    assert patient.tolist() == ["2", "a", pd.Timestamp("2020-01-01"), 40, "male"]


def test_a_symptom_in_hundreds_of_parts_stays_true():
    symptoms = regroup(notes([("a",)] * 256), "patient").symptoms
    assert symptoms.dtype == bool
    assert symptoms.toarray().tolist() == [[True]]


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.none() | st.integers(0, 2400))),
    st.sampled_from([("visit", 0), ("episode", 0), ("episode", 3), ("episode", 30)]),
)
def test_groups_equal_those_of_a_plain_loop(hours, grouping):
    unit, gap = grouping
    start = datetime(1969, 12, 1)
    rows = [(p, None if h is None else start + timedelta(hours=h)) for p, h in [("a", 0), *hours]]
    expected = [[i] for i, row in enumerate(rows) if None in row]
    last = None
    for patient, date, i in sorted((*row, i) for i, row in enumerate(rows) if None not in row):
        if last is None or last[0] != patient or (date.date() - last[1].date()).days > gap:
            expected.append([])
        expected[-1].append(i)
        last = patient, date
    assert parts(regroup(notes(rows), unit, gap)) == sorted(map(sorted, expected))


@pytest.mark.parametrize(
    ("row", "current", "unit", "reason"),
    [
        ((None, "2020-01-01"), "visit", "patient", "no patient ids"),
        (("a", None), "visit", "episode", "no dates"),
        (("a", "2020-01-01"), "visit", "note", "whole visits"),
        (("a", "2020-01-01"), "visit", "week", "no unit named"),
    ],
)
def test_a_unit_that_the_data_cannot_support_says_why(row, current, unit, reason):
    with pytest.raises(InputError, match=reason):
        regroup(notes([row], current), unit)


def test_episodes_cannot_be_cut_again_with_another_gap():
    episodes = regroup(notes([("a", "2020-01-01")]), "episode", 10)
    assert regroup(episodes, "episode", 10) is episodes
    with pytest.raises(InputError, match="whole episodes"):
        regroup(episodes, "episode", 5)
