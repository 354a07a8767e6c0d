import csv
import gzip
import zipfile
from functools import cache

import pandas as pd
import pytest

import hkgdb
from hkgdb.vocabulary.current import packaged_vocabulary
from tests.ingesting import details, mentions, write

HEADER = "YEAR,VMONTH,AGE,SEX,RFV1,RFV2,DIAG1,DIAG2,PRDIAG1,PRDIAG2,ASTHMA,HOSPCODE,PATCODE"


def test_visits_of_every_year_equal_a_plain_reading_and_sas_adds_nothing(shared_data, tmp_path):
    folder = shared_data / "records" / "nhamcs"
    with gzip.open(folder / "nhamcs_ed_2015_2021.csv.gz", "rt") as file:
        lines = [row for n, row in enumerate(file) if n % 20 == 0 or row.startswith("2020,")]
    (table := tmp_path / "ed.csv").write_text("".join(lines))
    match = cache(packaged_vocabulary().match_code)
    expected, women, doubted = {}, 0, 0
    with table.open() as file:
        for row in csv.DictReader(file):
            system = "icd9" if row["YEAR"] == "2015" else "icd10"
            codes = [("rfv", row[f"RFV{i}"]) for i in "12345" if row[f"RFV{i}"][0] in "12"]
            real = [i for i in "12345" if not row[f"DIAG{i}"].startswith(("-", "V99", "ZZZ"))]
            codes += [(system, row[f"DIAG{i}"]) for i in real if row[f"PRDIAG{i}"] != "1"]
            visit = "{YEAR}-{HOSPCODE}-{PATCODE}".format(**row)
            expected[visit] = {concept.name for code in codes for concept in match(*code)}
            women += row["SEX"] == "1"
            doubted += sum(row[f"PRDIAG{i}"] == "1" for i in real)
    summary = hkgdb.ingest(table, "ed")
    assert summary.records == len(lines) - 1
    assert summary.set_aside["diagnoses marked probable, questionable or rule-out"] == doubted
    assert mentions() == expected
    assert (details()["sex"] == "female").sum() == women
    assert "statistical reporting" in hkgdb.get_dataset("ed").provenance.terms

    hkgdb.ingest(folder / "ed2020_sas.zip", "sas")
    assert mentions("sas") == {v: found for v, found in expected.items() if v.startswith("2020")}
    pd.testing.assert_frame_equal(details("sas"), details().loc[details("sas").index])
    both = hkgdb.ingest(folder / "ed2020_sas.zip", "ed", append=True)
    assert (both.records, both.repeated, both.conflicts) == (summary.records, 14_860, {})


def test_the_year_tells_the_icd_revision_and_boxes_count_on_request(tmp_path):
    table = write(
        tmp_path / "ed.csv",
        HEADER,
        "2015,11,26,1,10 100,52250,486--,E8490,0,0,1,1,1",
        "2016,2,0,2,-9,-9,J189,R05-,1,0,0,1,1",
        "2016,3,-9,2,-9,-9,ZZZ1,-9,0,-7,0,1,2",
    )
    hkgdb.ingest(table, "ed")
    assert mentions() == {
        "2015-1-1": {"fever", "pneumonia"},
        "2016-1-1": {"cough"},
        "2016-1-2": set(),
    }
    assert details()["age"].fillna(-1).tolist() == [26, 0, -1]
    assert details()["date"].iloc[0] == pd.Timestamp("2015-11-01")
    hkgdb.ingest(table, "ed", chronic_conditions=True)
    assert mentions()["2015-1-1"] == {"fever", "pneumonia", "asthma"}


@pytest.mark.parametrize("size", [0, 100, 300_000, 1 << 20])
def test_a_cut_sas_file_is_refused(shared_data, tmp_path, size):
    whole = zipfile.Path(shared_data / "records" / "nhamcs" / "ed2020_sas.zip")
    with next(whole.iterdir()).open("rb") as file:
        (tmp_path / "ed.sas7bdat").write_bytes(file.read(size))
    with pytest.raises(hkgdb.InputError, match="not a readable SAS data set"):
        hkgdb.ingest(tmp_path / "ed.sas7bdat", "ed")
