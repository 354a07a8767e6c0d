import pandas as pd
import pytest

import hkgdb
from tests.ingesting import details, mentions, write


def test_codes_and_complaints_combine_over_rows(tmp_path):
    table = write(
        tmp_path / "visits.csv",
        "Encounter ID,MRN,Gender,Chief Complaint,ICD Codes",
        '1,a,F,"cough, no fever","J18.9; j45.909"',
        "1,a,F,,R51",
        "2,NULL,M,,486 - Pneumonia",
        "3,NULL,M,recheck,Mr Secret's own words|Z00.00",
    )
    summary = hkgdb.ingest(table, "ed")
    assert mentions() == {
        "1": {"cough", "pneumonia", "asthma", "headache"},
        "2": {"pneumonia"},
        "3": set(),
    }
    assert (summary.format, summary.patients) == ("visits", 1)
    assert [code.code for code in summary.unmapped_codes] == ["icd10:Z00.00"]
    assert summary.set_aside["diagnoses with no known code, of which only the words count"] == 1
    assert "secret" not in repr(summary).lower()


def test_columns_can_be_named_or_left_unread(cli, tmp_path):
    table = write(tmp_path / "v.csv", "Nr,id,Why,A,B,sex", "k1,1,fever,J18.9,J45,2", "k2,1,,,,1")
    names = ["record_id=Nr", "chief_complaint=why", "icd=A", "icd=B", "sex="]
    assert cli("ingest", table, "--dataset", "ed", *(f"--column={n}" for n in names)).code == 0
    assert mentions() == {"k1": {"fever", "pneumonia", "asthma"}, "k2": set()}
    assert details()["sex"].isna().all()


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (["id,dx1,dx2", "1,486,E8497"], "icd9:E8497"),
        (["id,icd9", "1,E8497"], "icd9:E8497"),
        (["id,icd_code,icd_version", "1,E8497,9", "2,J189,10"], "icd9:E8497"),
        (["id,dx", "1,E8497", "2,486"], "icd9:E8497"),
        (["id,dx", "1,E849.7", "2,J18.9"], "icd9:E849.7"),
        (["id,dx1,dx2", "1,J189,V4352", "2,486,486", "3,486,486"], "icd10:V4352"),
    ],
)
def test_a_code_of_both_revisions_follows_its_table(tmp_path, lines, code):
    summary = hkgdb.ingest(write(tmp_path / "v.csv", *lines), "ed")
    assert [unmapped.code for unmapped in summary.unmapped_codes] == [code]


def test_with_no_id_a_patients_rows_of_one_day_are_a_visit(tmp_path):
    rows = ["a,2024-01-02 09:00,J18.9", "a,2024-01-02 11:00,R05", "a,2024-01-03,R51"]
    hkgdb.ingest(write(tmp_path / "v.csv", "patient_id,date,icd10", *rows), "ed")
    assert mentions() == {"a@2024-01-02": {"pneumonia", "cough"}, "a@2024-01-03": {"headache"}}


def test_notes_join_the_visits_that_they_name(tmp_path):
    visits = write(tmp_path / "v.csv", "visit_id,date,age,icd10", "1,2024-01-02,40,J18.9")
    notes = write(
        tmp_path / "n.csv",
        "note_id,visit_id,date,age,text",
        "1,1,2024-01-01,39,Fever.",
        "2,1,,,Cough.",
        "3,,,,Headache.",
    )
    summary = hkgdb.ingest([notes, visits], "ed")
    assert mentions() == {"1": {"pneumonia", "fever", "cough"}, "#3": {"headache"}}
    assert (summary.unit, summary.conflicts, details().loc["1", "age"]) == ("visit", {}, 40)


def test_what_a_spreadsheet_adds_changes_nothing(tmp_path):
    lines = ["id;mrn;age;dx", "1.0;7.0;３０;486", "2.0;;40;250,00", "Total;;70;", "```"]
    hkgdb.ingest(write(tmp_path / "saved.csv", *lines), "saved")
    hkgdb.ingest(write(tmp_path / "v.csv", "id,mrn,age,dx", "1,7,30,486", "2,,40,250.00"), "ed")
    assert mentions("saved") == mentions()
    assert details("saved").equals(details())


def test_a_diagnosis_in_words_is_read_as_text(tmp_path):
    rows = ["1,Pneumonia,no fever", "2,r/o gout,asthma", "3,J18.9+ R05*,"]
    hkgdb.ingest(write(tmp_path / "v.csv", "id,dx1,dx2", *rows), "ed")
    assert mentions() == {"1": {"pneumonia"}, "2": {"asthma"}, "3": {"pneumonia", "cough"}}


def test_columns_that_are_not_read_are_listed_once(cli, tmp_path):
    header = "PAT_ENC_CSN_ID,CURRENT_ICD10_LIST,Triage words"
    parts = [write(tmp_path / f"{i}.csv", header, f"{i},J18.9,cough") for i in range(2)]
    assert cli("ingest", *parts, "--dataset", "ed").err.count("Triage words") == 1
    assert mentions() == {"0": {"pneumonia"}, "1": {"pneumonia"}}


def test_parquet_may_hold_a_list_of_codes(tmp_path):
    codes = [["J18.9", None, "R05"], [], None]
    pd.DataFrame({"id": [1, 2, 3], "icd": codes}).to_parquet(tmp_path / "v.parquet")
    hkgdb.ingest(tmp_path / "v.parquet", "ed")
    assert mentions() == {"1": {"pneumonia", "cough"}, "2": set(), "3": set()}


def test_a_row_of_concepts_over_an_empty_row_is_no_header(tmp_path):
    hkgdb.ingest(write(tmp_path / "v.csv", "id,cc,dx", "1,rash,asthma", ",,"), "ed")
    assert mentions() == {"1": {"rash", "asthma"}}


def test_a_code_of_two_digits_shows_that_a_spreadsheet_took_the_zeros(tmp_path):
    table = write(tmp_path / "v.csv", "id,dx", "1,389", "2,42", "3,4280")
    with pytest.raises(hkgdb.InputError, match="line 3: dx was stored as numbers"):
        hkgdb.ingest(table, "ed")
    hkgdb.ingest(write(table, "id,dx", "1,0389", "2,42", "3,99"), "ed")
    assert mentions() == {"1": {"sepsis"}, "2": set(), "3": set()}
