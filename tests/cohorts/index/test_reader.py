import numpy as np
import pandas as pd
import pytest

from hkgdb import NotFoundError
from hkgdb.cohorts.index import building
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.core.entries import COLUMNS
from tests.cohorts.indexes import batch, indexed

ROWS = [
    {"patient_id": "007", "text": "Later", "date": "2021-05-01", "age": 40.5, "sex": "female"},
    {"patient_id": "NA", "text": "Sodium 140", "type": "lab", "code": "loinc:1", "value": 140.0},
    {"patient_id": "007", "text": "Earlier é", "date": "1890-01-01 10:30"},
]


@pytest.fixture
def index(monkeypatch):
    monkeypatch.setattr(building, "MAX_DOCUMENTS", 2)
    return indexed(ROWS)


def test_documents_come_back_as_they_went_in(index):
    back = index.read(range(3), COLUMNS).reset_index(drop=True)
    pd.testing.assert_frame_equal(back, batch(ROWS).rows)


def test_details_follow_the_documents(index):
    assert index.patient_ids.take(index.patients).to_pylist() == ["007", "NA", "007"]
    assert index.is_note.tolist() == [True, False, True]
    given, columns = batch(ROWS).rows, columns_of(index)
    for column in "type", "sex", "codes":
        assert index.labels(column).mapped(str, "nan").tolist() == list(map(str, given[column]))
    np.testing.assert_array_equal(columns.values, given["value"])
    np.testing.assert_array_equal(columns.days, (given["date"] - pd.Timestamp(0)).dt.days)


def test_a_record_is_in_order_of_time(index):
    assert index.record("007")["text"].tolist() == ["Earlier é", "Later"]
    with pytest.raises(NotFoundError):
        index.record("7")
