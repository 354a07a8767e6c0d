"""A small invented clinic with a pool to judge, and the server for it."""

import pandas as pd
import pytest

import hkgdb
from tests.cohorts.indexes import indexed

MARKUP = "😀 <b id='bold'>Ménière’s</b> &amp; <script>document.title = 'run'</script> fevers"


@pytest.fixture
def clinic(tmp_path):
    """The options of ``cohort judge``. Topic "fever 1" has three patients, and "long" one."""
    rows = [
        ("MRN 1", "2020-03-01", "note", "Later: pyrexia again."),
        ("MRN 1", "2019-01-01", "note", MARKUP),
        ("MRN 1", None, "lab", "Sodium 140 (normal)"),
        ("MRN-2", "2021-01-01", "note", "Second patient, well."),
        ("MRN-3", "2021-01-01", "note", "Third patient, on warfarin."),
    ]
    days = pd.date_range("2005-01-01", periods=5000)
    rows += [("MRN-4", day, "note", f"Visit {n}. All is well.") for n, day in enumerate(days)]
    rows += [("MRN-4", "2024-01-01", "note", "At last, gout.")]
    frame = pd.DataFrame(rows, columns=["patient_id", "date", "type", "text"])
    indexed(frame.assign(date=frame["date"].map(pd.Timestamp)), "clinic")
    pool, topics = tmp_path / "pool.csv", tmp_path / "topics.csv"
    pool.write_text(
        "topic,patient_id\nfever%201,MRN%201\nfever 1,MRN-2\nfever 1,MRN-3\nlong,MRN-4\n"
    )
    topics.write_text(
        "topic,form,text\nfever 1,A,Patients with fever\nfever 1,C,<i>Exclude</i> warfarin\n"
        "long,A,Gout\n"
    )
    return {"index": "clinic", "pool": pool, "topics": topics}


@pytest.fixture
def server(clinic):
    with hkgdb.cohort.judge(**clinic, assessor=["a", "b"]) as running:
        yield running


@pytest.fixture
def markup():
    return MARKUP
