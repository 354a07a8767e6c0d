"""Descendants, tests, units, codes and periods mean what a clinician means."""

import pandas as pd
import pytest

import hkgdb
from hkgdb.core.errors import InputError
from tests.cohorts.indexes import indexed


def chosen(definition):
    return " ".join(hkgdb.cohort.select(definition, index="i").patient_ids)


def table(columns, *rows):
    indexed(pd.DataFrame(rows, columns=["patient_id", *columns.split()]))


def test_a_class_finds_its_drugs_and_an_allergy_is_no_exposure():
    table(
        "type text",
        ("brand", "note", "Takes Zoloft."),
        ("order", "medication", "Sertraline 50 MG Oral Tablet"),
        ("noted", "note", "Allergic to Prozac."),
        ("listed", "allergy", "Sertraline"),
        ("unlisted", "allergy", "Zorblamycin"),
        ("given", "medication", "Zorblamycin"),
    )
    assert chosen("SSRI") == chosen("ssris") == "brand order"
    assert chosen("zorblamycin") == "given"
    assert chosen("(sertraline OR zorblamycin) IN type allergy") == "listed unlisted"


def test_read_as_names_what_matched():
    table("text", ("a", "Lung cancer."), ("b", "Lung cancer."), ("c", "Cancer."), ("d", "Myeloma"))
    (step,) = hkgdb.cohort.select("cancer", index="i").steps
    assert step.matched == {"lung cancer": 2, "cancer": 1, "multiple myeloma": 1}
    assert step.read_as.startswith("the disease cancer: lung cancer (2), ")
    assert chosen("EXACT cancer") == "c"


def test_a_name_with_a_keyword_in_an_ontology_is_whole_only_where_the_index_has_it():
    table("text", ("a", "Nausea. Gout."), ("b", "Asthma."), ("b", "Cough."))
    assert chosen("asthma with cough") == "b"


def test_words_and_codes_count_as_their_source_says():
    table(
        "type text codes status",
        ("fact", "diagnosis", "Zorblax", "icd10:U49", None),
        ("refuted", "diagnosis", "Zorblax", "icd10:U49", "negated"),
        ("doubted", "diagnosis", "Zorblax", "icd10:U49", "possible"),
        ("mother", "diagnosis", "Zorblax", "icd10:U49", "family"),
    )
    for subject in "zorblax", "code U49":
        stances = "", "POSSIBLE", "NEGATED", "FAMILY HISTORY OF"
        found = [chosen(f"{stance} {subject}") for stance in stances]
        assert found == ["fact", "doubted fact", "refuted", "mother"]


@pytest.mark.parametrize(
    ("name", "given", "same"),
    [
        ("weight", "220.462262185 [lb_av]", "100 kg"),
        ("height", "70 in", "177.8 cm"),
        ("temperature", "100.4 [degF]", "38 °C"),
        ("temperature", "38 Cel", "100.4"),
        ("hemoglobin", "95 g/L", "9.5 g/dL"),
        ("glucose", "10 mmol/L", "180.16 mg/dl"),
        ("creatinine", "100 µmol/L", "1.1312 mg/dL"),
        ("potassium", "4 mEq/L", "4 mmol/L"),
        ("calcium", "5 mEq/L", "2.5 mmol/L"),
        ("WBC", "12 K/uL", "12 10^9/L"),
        ("platelets", "45 10*3/uL", "45000"),
        ("TSH", "2 uIU/mL", "2 mU/L"),
        ("HbA1c", "100 mmol/mol", "11.3%"),
        ("zorblase", "2 g/L", "200 mg/dL"),
        ("zorblase", "2 widgets", "2 widgets"),
    ],
)
def test_units_are_converted(name, given, same):
    value, unit = given.split()
    rows = [(patient, "lab", name, float(value) * n, unit) for patient, n in (("a", 1), ("b", 1.1))]
    table("type text value unit", *rows)
    assert chosen(f"{name} = {same}") == "a"


def test_a_value_that_cannot_be_converted_meets_nothing_and_is_counted():
    table("text", ("kg", "Weight 120 kg."), ("bare", "Weight 220."), ("odd", "Weight 300 ml."))
    (step,) = hkgdb.cohort.select("weight > 100 kg", index="i").steps
    assert step.patients == 1
    assert "not convertible: no unit (1), ml (1)" in step.read_as


def test_what_is_ambiguous_is_asked_about():
    table(
        "type text value unit specimen",
        ("a", "lab", "Glucose", 9, "mmol/L", None),
        ("b", "lab", "Zorblase", 9, None, "blood"),
        ("c", "lab", "Zorblase", 9, None, "urine"),
    )
    faults = {
        "glucose > 7": "Write the unit",
        "glucose > 7 gout": "is no unit",
        "zorblase > 1": "'Zorblase in blood', 'Zorblase in urine'",
    }
    for text, message in faults.items():
        with pytest.raises(InputError, match=message):
            chosen(text)
    assert (chosen("urine zorblase > 1"), chosen("zorblase* > 1")) == ("c", "b c")


def test_a_bare_number_that_makes_sense_only_in_the_indexs_unit_is_in_that():
    table("type text value unit", *[(f"p{n}", "lab", "HbA1c", n, "mmol/mol") for n in (40, 80)])
    assert chosen("HbA1c > 48") == "p80"
    with pytest.raises(InputError, match="Write the unit"):
        chosen("HbA1c > 6.5")


def test_a_number_in_text_belongs_to_its_own_test():
    right = {
        "Urine creatinine 80. Creatinine 1.1": ("creatinine", 1.1),
        "BUN and creatinine 26.8/1.2. Cr 1.3": ("creatinine", 1.3),
        "Mean corpuscular hemoglobin 30. Hgb fell 2 points. Hgb down to 9": ("hemoglobin", 9),
        "Pt is 65. PT 13.1": ("prothrombin time", 13.1),
        "CA 125 was high. Calcium 500 mg daily. Ca 9.1": ("calcium", 9.1),
        "BP 150/95": ("diastolic blood pressure", 95),
        "Glucose--126; protein--45": ("glucose", 126),
        "Pedal pulse 2+. Pulse 80": ("heart rate", 80),
    }
    indexed({text: text for text in right})
    for text, (name, value) in right.items():
        assert text in hkgdb.cohort.select(f"{name} = {value}", index="i").patient_ids
        others = hkgdb.cohort.select(f"{name} < {value} OR {name} > {value}", index="i")
        assert text not in others.patient_ids


def test_ranges_and_descendants_of_codes():
    codes = {"a": "icd10:I20.0", "b": "icd10:I25.9", "c": "icd10:I26", "d": "icd9:410.71"}
    rows = [(patient, "x", code, None) for patient, code in codes.items()]
    frame = pd.DataFrame([*rows, ("e", "x", "omop:11", "omop:10\tomop:1")])
    indexed(frame.set_axis(["patient_id", "text", "codes", "broader"], axis=1))
    assert chosen("code icd10:I20-I25") == chosen("code I20.0–I25.9") == "a b"
    assert chosen("code I21-I24, 410-414") == "d"
    assert chosen("code omop:10") == chosen("EXACT code omop:11") == "e"
    assert (
        chosen("EXACT code omop:10")
        == chosen("EXACT code I20 OR EXACT code I26 AND code I20")
        == ""
    )
    with pytest.raises(InputError, match="lower code"):
        chosen("code I25-I20")


@pytest.fixture
def lives():
    table(
        "type text date end_date age",
        ("a", "observation period", "", "2019-01-01", "2020-06-30", None),
        ("a", "note", "Gout.", "2020-06-01", None, 0.4),
        ("a", "note", "Gout.", "2020-06-05", None, 0.4),
        ("a", "death", "", "2020-06-20", None, None),
        ("b", "observation period", "", "2019-01-01", "2019-12-31", None),
        ("b", "observation period", "", "2020-03-01", "2022-01-01", None),
        ("b", "note", "Gout. Asked about death.", "2020-06-01", None, 1),
        ("c", "note", "Gout.", "2020-06-01", None, 2),
    )


def test_death_and_observation(lives):
    assert chosen("death") == chosen("died WITHIN 30 DAYS AFTER gout") == "a"
    assert chosen("gout DURING OBSERVATION") == chosen("observation period") == "a b"
    assert chosen("FIRST gout WITH 1 YEAR OF OBSERVATION BEFORE") == "a"
    assert chosen("gout WITH AT LEAST 365 DAYS OF OBSERVATION AFTER") == "b"
    assert chosen("gout AT age < 6 months") == "a"


def test_the_table_has_the_index_date_and_each_criterions_entry(lives, tmp_path):
    text = "age < 2 AND LAST gout AND (death OR age >= 1)"
    hkgdb.cohort.select(text, index="i", out=tmp_path / "a.csv")
    found = pd.read_csv(tmp_path / "a.csv", keep_default_na=False).set_index("patient_id")
    assert found[["index_date", "entry_2", "entry_3", "date_3"]].to_numpy().tolist() == [
        ["2020-06-05", "n2", "n3", "2020-06-20"],
        ["2020-06-01", "n6", "", ""],
    ]


def test_a_long_text_of_any_type_is_read_for_doubt_as_a_note_is():
    text = "The scope passed with ease. " * 10
    rows = {"a": "Possible zorblax.", "b": "Zorblax seen."}
    indexed([{"note_id": n, "type": "Procedure", "text": text + end} for n, end in rows.items()])
    assert hkgdb.cohort.select("zorblax", index="i").patient_ids == ["b"]
