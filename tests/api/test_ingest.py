import gzip
import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import fsspec
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hkgdb
from hkgdb.loaders.tables import delimited
from hkgdb.storage.datasets import get_dataset
from hkgdb.storage.remote import RemotePath
from hkgdb.storage.stores import DATASETS
from tests.ingesting import details, mentions, write

HEADER = "record_id,kind,concept,patient_id,date,age,sex"


@pytest.fixture
def january(tmp_path):
    return write(
        tmp_path / "january.csv",
        HEADER,
        "007,disease,Asthma,ann,2024-01-05,30,F",
        "007,symptom,cough,,,,",
        "008,,,bob,2024-01-06,61,M",
        "009,symptom,NA,ann,2024-01-20,30,F",
    )


@pytest.fixture
def february(tmp_path):
    return write(
        tmp_path / "february.csv",
        HEADER,
        "009,symptom,fever,ann,2024-01-20,30,F",
        "010,symptom,na,ann,2024-02-25,31,F",
    )


def test_a_mentions_table_with_its_summary(cli, january):
    summary = cli("ingest", january, "--dataset", "ed", "--public", "--json").json
    assert mentions() == {"007": {"asthma", "cough"}, "008": set(), "009": {"NA"}}
    assert details().loc["007"].tolist() == ["ann", pd.Timestamp("2024-01-05"), 30, "female"]
    assert (summary["format"], summary["records"], summary["patients"]) == ("mentions", 3, 2)
    assert summary["coverage"]["no_mention"] == pytest.approx(1 / 3)
    assert summary["own_concepts"] == [{"kind": "symptom", "name": "NA", "count": 1}]
    (source,) = hkgdb.get_dataset("ed").provenance.files
    assert source.name == "january.csv"
    assert source.sha256 == hashlib.sha256(january.read_bytes()).hexdigest()


def test_the_printed_summary_names_no_patient_or_record(cli, january):
    outcome = cli("ingest", january, "--dataset", "ed", "--public")
    assert "NA (symptom)" in outcome.out
    assert not any(word in outcome.out + outcome.err for word in ("ann ", "bob", "007"))


def test_the_same_records_in_other_files_count_once(january, tmp_path):
    packed = tmp_path / "copy.csv.gz"
    packed.write_bytes(gzip.compress(january.read_bytes()))
    summary = hkgdb.ingest([january, january, packed], "ed")
    assert (summary.records, summary.repeated, summary.conflicts) == (3, 3, {})


@pytest.mark.parametrize("unit", ["visit", "episode", "patient"])
def test_appending_equals_reading_all_at_once(january, february, unit):
    hkgdb.ingest([january, february], "whole", unit=unit)
    hkgdb.ingest(january, "ed", unit=unit)
    hkgdb.ingest(february, "ed", append=True)
    again = hkgdb.ingest(february, "ed", append=True)
    assert (again.added, again.unit) == (0, unit)
    assert again.records == {"visit": 4, "episode": 3, "patient": 2}[unit]
    assert mentions() == mentions("whole")
    pd.testing.assert_frame_equal(details(), details("whole"))
    assert len(hkgdb.get_dataset("ed", ungrouped=True)) == 4
    assert len(hkgdb.get_dataset("ed").provenance.files) == 2


def test_the_gap_between_episodes_is_adjustable_and_kept(january, february):
    assert hkgdb.ingest(january, "ed", unit="episode", gap_days=10).records == 3
    assert hkgdb.ingest(february, "ed", append=True).records == 4
    with pytest.raises(hkgdb.InputError, match="is by episode"):
        hkgdb.ingest(february, "ed", append=True, unit="patient")


def test_appends_at_the_same_time_all_arrive(tmp_path):
    files = [write(tmp_path / f"{i}.csv", HEADER, f"{i},symptom,fever") for i in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: hkgdb.ingest(file, "ed", append=True), files))
    assert sorted(mentions()) == ["0", "1", "2", "3"]


def test_replacing_is_announced_and_appended_work_is_not_lost(cli, january, february):
    cli("ingest", january, "--dataset", "ed")
    assert "replaced the dataset 'ed'" in cli("ingest", january, "--dataset", "ed").err
    cli("ingest", february, "--dataset", "ed", "--append")
    assert "--replace" in cli("ingest", february, "--dataset", "ed").err
    assert len(mentions()) == 4
    assert cli("ingest", february, "--dataset", "ed", "--replace", "--json").json["records"] == 2


def test_a_damaged_dataset_can_be_made_again(cli, january):
    DATASETS.place("ed").write_text("not a zip")
    assert "--replace" in cli("ingest", january, "--dataset", "ed").err
    assert cli("ingest", january, "--dataset", "ed", "--replace").code == 0


def test_conflicting_details_are_reported_and_the_earliest_count(tmp_path):
    rows = ["1,symptom,fever,ann,2024-03-02,41,M", "1,symptom,cough,ann,2024-03-01,40,F"]
    summary = hkgdb.ingest(write(tmp_path / "m.csv", HEADER, *rows), "ed")
    assert summary.conflicts == {"date": 1, "age": 1, "sex": 1}
    assert details().loc["1"].tolist() == ["ann", pd.Timestamp("2024-03-01"), 40, "female"]


def test_files_that_each_count_from_one_are_not_merged(tmp_path):
    files = [
        write(tmp_path / f"{age}.csv", HEADER, *(f"{i},symptom,fever,,,{age}" for i in range(5)))
        for age in (20, 70)
    ]
    with pytest.raises(hkgdb.InputError, match="5 record ids come again"):
        hkgdb.ingest(files, "ed")


def test_files_with_no_details_that_count_from_one_are_not_merged(tmp_path):
    first = write(tmp_path / "a.csv", "note_id,text", "1,Fever.", "2,Gout.", "3,")
    second = write(tmp_path / "b.csv", "note_id,text", "1,Cough.", "2,Asthma.")
    with pytest.raises(hkgdb.InputError, match="2 record ids come again with other mentions"):
        hkgdb.ingest([first, second], "ed")
    hkgdb.ingest(first, "ed")
    with pytest.raises(hkgdb.InputError, match="2 record ids come again with other mentions"):
        hkgdb.ingest(second, "ed", append=True)


@pytest.mark.parametrize(
    "tables",
    [
        [["id,cc", "1,rash", "2,rash"], ["id,icd", "1,R05", "2,R05"]],
        [["id,cc", "1,rash", "2,cough"], ["id,cc", "1,rash and cough", "2,rash and cough"]],
        [["id,cc", "1,rash and cough", "2,rash"], ["id,cc", "2,cough"]],
        [["id,mrn,cc", f"1,a,{name}", f"2,b,{name}"] for name in ("rash", "cough")],
        [
            ["id,kind,concept", f"1,{row}", f"2,{row}"]
            for row in ("disease,asthma", "symptom,cough")
        ],
    ],
    ids=["other columns", "a later export", "cut in two", "same patients", "other kinds"],
)
def test_files_may_complete_each_other(tmp_path, tables):
    hkgdb.ingest([write(tmp_path / f"{i}.csv", *rows) for i, rows in enumerate(tables)], "ed")
    assert [len(found) for found in mentions().values()] == [2, 2]


def test_a_column_may_flag_negated_mentions(tmp_path):
    lines = ["id,kind,concept,negated", "1,symptom,fever,TRUE", "1,symptom,cough,FALSE"]
    hkgdb.ingest(write(tmp_path / "m.csv", *lines), "ed")
    assert mentions() == {"1": {"cough"}}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,drug,SECRET", "kind must be one of"),
        ("2,,SECRET", "kind and concept go together"),
        (",symptom,SECRET", "record_id is empty"),
        ("NULL,symptom,SECRET", "record_id is empty or null"),
        ("1.23457E+11,symptom,SECRET", "record_id was rounded"),
        ("2,symptom,SECRET,1.23457E+11", "patient_id was rounded"),
        ("2,symptom,fever,,SECRET", "date is not a date"),
        ("2,symptom,fever,,,-4", "age is not an age"),
        ("1,symptom,fever,SECRET", "two patients"),
    ],
)
def test_a_bad_last_row_names_its_line_and_changes_nothing(cli, january, tmp_path, row, cause):
    hkgdb.ingest(january, "ed")
    before = DATASETS.find("ed").read_bytes()
    bad = write(tmp_path / "bad.csv", HEADER, "1,symptom,cough,ann", "1,symptom,rash,ann", row)
    outcome = cli("ingest", bad, "--dataset", "ed")
    assert outcome.code == 1
    assert f"bad.csv, line 4: {cause}" in outcome.err
    assert "SECRET" not in outcome.err
    assert DATASETS.find("ed").read_bytes() == before


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([HEADER], [], "holds no records"),
        (["disease,symptom", "asthma,cough", "pneumonia,fever"], [], "format is not clear"),
        (["a,b", "1,2"], ["--format", "mentions"], "no column named record_id"),
        (["a,b", "1,2"], ["--format", "omop"], "needs the table person"),
        (["a,b", "1,2"], ["--format", "mention"], "Did you mean 'mentions'"),
        ([HEADER, "1,,"], ["--unit", "patient"], "no patient ids"),
        ([HEADER, "1,,"], ["--gap-days", "7"], "Add --unit episode"),
        ([HEADER, "1,,"], ["--column", "age=Years"], "no column named 'Years'"),
        ([HEADER, "1,,"], ["--column", "years=age"], "No format has a column years"),
    ],
)
def test_what_cannot_be_done_says_why(cli, tmp_path, lines, options, cause):
    outcome = cli("ingest", write(tmp_path / "x.csv", *lines), "--dataset", "ed", *options)
    assert (outcome.code, DATASETS.names()) == (1, [])
    assert cause in outcome.err


def test_names_of_files_in_a_folder_stay_out_of_provenance(january, february, tmp_path):
    (tmp_path / "parts").mkdir()
    for file, patient in [(january, "smith"), (february, "jones")]:
        shutil.copy(file, tmp_path / "parts" / f"{patient}.csv")
    assert hkgdb.ingest(tmp_path / "parts", "ed").records == 4
    assert [file.name for file in hkgdb.get_dataset("ed").provenance.files] == ["2 files"]
    write(tmp_path / "parts" / "cut.csv", "011,symptom,fever")
    with pytest.raises(hkgdb.InputError, match=r"cut\.csv"):
        hkgdb.ingest(tmp_path / "parts", "ed")


def test_only_asserted_mentions_of_an_extract_table_count(tmp_path):
    table = write(
        tmp_path / "extracted.csv",
        "note_id,start,end,concept,kind,assertion",
        "a,0,5,fever,symptom,negated",
        "a,6,9,cough,symptom,historical",
        "a,9,15,asthma,disease,historical",
        "b,0,5,fever,symptom,present",
    )
    assert hkgdb.ingest(table, "ed").set_aside == {
        "negated mentions by code or name": 1,
        "historical mentions by code or name": 1,
    }
    assert mentions() == {"a": {"asthma"}, "b": {"fever"}}


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["1", "2", "9", "10", "a", "aa"]),
            st.sampled_from(["disease", "symptom"]),
            st.sampled_from(["zq one", "Zq’s #2", "zq[left]", "a|b", "50%", "None", "x:y"]),
        ),
        min_size=1,
    )
)
def test_records_are_the_sets_of_their_rows_in_batches_of_any_size(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    hkgdb.ingest(write(tmp_path / "m.csv", "record_id,kind,concept", *map(",".join, rows)), "ed")
    expected = {record: {n for r, _, n in rows if r == record} for record, _, _ in rows}
    assert mentions() == expected


def test_a_store_is_read_by_one_thread(january, monkeypatch):
    """All who open a file of ``memory://`` share one position in it."""
    threads, original = set(), RemotePath.open

    def watched(*arguments):
        threads.add(threading.get_ident())
        return original(*arguments)

    monkeypatch.setattr(RemotePath, "open", watched)
    url = f"memory://{january.parent.name}/january.csv"
    fsspec.filesystem("memory").pipe(url, january.read_bytes())
    assert hkgdb.ingest(url, "ed").records == 3
    assert len(threads) == 1
    (file,) = get_dataset("ed").provenance.files
    assert file.sha256 == hashlib.sha256(january.read_bytes()).hexdigest()
