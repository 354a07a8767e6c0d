import pandas as pd
import pytest

import hkgdb
from hkgdb.annotation.annotator import Annotator
from hkgdb.core.mentions import ASSERTIONS
from hkgdb.vocabulary.current import current_vocabulary
from tests.ingesting import details, mentions, write


def findings(note_types=(), **entry):
    annotator = Annotator(current_vocabulary(), note_types=note_types, findings_only=True)
    found = annotator(pd.DataFrame([entry], dtype="str"))
    names = [found.concepts[number][1] for number in found.concept]
    return dict(zip(names, (ASSERTIONS[number] for number in found.assertion), strict=True))


@pytest.mark.parametrize(
    ("entry", "present"),
    [
        ({"type": "note", "text": "Cough.", "codes": "icd10:J18.9"}, {"cough", "pneumonia"}),
        ({"type": "Progress", "text": "Cough."}, {"cough"}),
        ({"type": "diagnosis", "text": "Cough.", "codes": "icd10:J18.9"}, {"pneumonia"}),
        ({"type": "diagnosis", "text": "Cough", "codes": "snomed:1234567"}, {"cough"}),
        ({"type": "diagnosis", "codes": "snomed:1234567", "name": "Cough"}, {"cough"}),
        ({"type": "diagnosis", "text": "Cough plan", "name": "Cough plan"}, set()),
        ({"type": "diagnosis", "codes": "snomed:1234567\ticd10:R05\ticd10:J18.9"}, {"cough"}),
        ({"type": "visit", "codes": "icd10:R05\nicd10:J18.9"}, {"cough", "pneumonia"}),
        ({"type": "observation", "text": "Anxiety score", "codes": "loinc:70274-6"}, set()),
        ({"type": "lab", "text": "Influenza", "codes": "icd10:J11.1"}, set()),
        ({"type": "Medication", "text": "Cough syrup"}, set()),
        ({"type": "procedure", "text": "Drainage of abscess"}, set()),
        ({"type": "encounter", "text": "Asthma", "name": "Asthma"}, set()),
        ({"type": "Encounter", "text": "Asthma", "name": "Asthma"}, set()),
    ],
)
def test_the_type_decides_what_counts(entry, present):
    assert findings(**entry) == dict.fromkeys(present, "present")


def test_triage_shorthand_counts_in_a_complaint_of_any_letter_case():
    assert findings(type="Complaint", text="ST") == {"sore throat": "present"}
    assert findings(type="diagnosis", text="ST") == {}


def test_any_type_can_be_read_as_a_note():
    assert findings(["Procedure"], type="procedure", text="Cough.") == {"cough": "present"}


def test_the_status_holds_for_what_the_entry_asserts():
    found = findings(text="Cough, but no fever.", codes="icd10:J18.9", status="possible")
    assert found == {"cough": "possible", "pneumonia": "possible", "fever": "negated"}


def test_a_note_fills_in_the_age_and_sex_that_its_table_lacks(tmp_path):
    rows = [f"{age},{age},A 61-year-old woman with cough." for age in ("60", "NaN")]
    hkgdb.ingest(write(tmp_path / "n.csv", "note_id,age,text", rows[0], "b" + rows[1]), "ed")
    assert details()[["age", "sex"]].to_numpy().tolist() == [[60, "female"], [61, "female"]]


def test_a_history_code_is_not_the_disease_but_a_history_in_words_is(tmp_path):
    rows = ["1,,Z85.3", "2,,Z80.3", "3,History of breast cancer.,"]
    hkgdb.ingest(write(tmp_path / "n.csv", "note_id,text,icd10", *rows), "ed")
    assert mentions() == {"1": set(), "2": set(), "3": {"breast cancer"}}


def test_an_answer_outside_any_visit_makes_a_record_only_with_a_finding(tmp_path):
    rows = [
        "1,a,2024-01-01,observation,Score,loinc:70274-6",
        "2,a,2024-01-02,observation,Score,loinc:70274-6",
        "3,a,2024-01-02,note,Gout.,",
        "4,a,2024-01-03,observation,Cough,icd10:R05",
    ]
    table = write(tmp_path / "n.csv", "note_id,patient_id,date,type,text,code", *rows)
    hkgdb.ingest(table, "ed", unit="visit")
    assert mentions() == {"a@2024-01-02": {"gout"}, "a@2024-01-03": {"cough"}}


def test_extract_gives_ids_and_on_request_the_codes(tmp_path):
    notes = write(tmp_path / "n.csv", "note_id,text,icd10", "1,Has a cough.,J18.9")
    assert hkgdb.extract(notes).table["curie"].tolist() == ["HP:0012735"]
    table = hkgdb.extract(notes, coded=True).table
    assert table["concept"].tolist() == ["pneumonia", "cough"]
    assert table["start"].tolist() == [pd.NA, 6]


def test_a_long_text_with_no_code_is_a_note_whatever_its_type_is_called():
    text = "The abscess was drained. " * 11
    assert findings(type="Procedure", text=text) == {"abscess": "present"}
    assert findings(type="Procedure", text=text, codes="cpt:10060") == {}
    assert findings(type="Allergy", text="Has asthma. <p>cough</p> " * 12) == {}


def test_an_observations_answer_may_stand_in_its_text_or_its_value(tmp_path):
    answers = {
        "number": "Fever 39.0,",
        "yes": "Fever,Yes",
        "no": "Fever,No",
        "zero": "Fever,0",
        "worded": "Fever: none,",
        "doubt": "Fever,suspected",
        "unknown": "Fever,not asked",
        "unasked": "Fever: not asked,",
    }
    rows = [f"{name},observation,icd10:R50.9,{cells}" for name, cells in answers.items()]
    table = write(tmp_path / "n.csv", "note_id,type,code,text,value", *rows)
    summary = hkgdb.ingest(table, "ed")
    assert [record for record, found in mentions().items() if found] == ["number", "yes"]
    assert list(details().index[hkgdb.get_dataset("ed").excluded.nonzero()[0]]) == [
        "no",
        "zero",
        "worded",
    ]
    assert summary.set_aside["observations with no known answer"] == 2
