"""What changes the meaning of a row: answers, statuses, versions and servers."""

import json
from pathlib import Path

import pandas as pd
import pytest

import hkgdb
from hkgdb.annotation.annotator import Annotator
from hkgdb.core.entries import RECORD_TYPES, TYPES
from hkgdb.core.errors import InputError
from hkgdb.loaders.documents import iter_documents
from hkgdb.loaders.ehr.omop import DOMAINS
from hkgdb.loaders.records.reading import read_entries
from hkgdb.loaders.records.recognition import recognise
from hkgdb.loaders.records.request import Options
from hkgdb.vocabulary.current import current_vocabulary
from tests.ingesting import details, mentions, write
from tests.loaders.ehr.test_fhir import SNOMED, coded, note, resource

CASES = Path(__file__).parents[2] / "cases"
ASTHMA = coded(SNOMED, "195967001")
MARCH = {"recordedDate": "2020-03-01"}
ABSENT = {"extension": [{"url": "http://hl7.org/fhir/StructureDefinition/data-absent-reason"}]}


def documents(path):
    return pd.concat(iter_documents(path), ignore_index=True)


def export(path, *resources):
    return write(path, *map(json.dumps, resources))


def test_fhir_answers():
    hkgdb.ingest(CASES / "reading/fhir_answers.ndjson", "ed")
    found = {visit: names for visit, names in mentions().items() if "specific" not in visit}
    del found["con-icd10who-K85"]
    fevers = ["obs-true", "obs-hpo", "enc-partial", "enc-year", "enc-leap"]
    fevers += [f"doc-{form}" for form in ("latin1", "utf16", "xhtml", "rtf", "binary")]
    assert {visit: names for visit, names in found.items() if names} == {
        **{visit: {"fever"} for visit in fevers},
        "obs-cc-string": {"chest pain", "fever"},
        "obs-cc-text": {"chest pain"},
        "obs-cc-10154": {"chest pain"},
        "con-ok": {"asthma"},
        "con-icd11": {"asthma"},
        "con-evidence": {"asthma", "wheezing"},
    }
    assert details().loc["enc-leap", "date"].year == 2016


def test_omop_answers():
    hkgdb.ingest(CASES / "reading/omop_answers", "ed")
    found = mentions()
    assert not set().union(*(found[visit] for visit in ("1", "2", "3", "8", "9", "11")))
    assert found["10"] == {"chest pain"}
    assert found["4"] == found["5"] == found["13"] == {"asthma"}  # Whatever the source value.


def test_only_the_newest_version_counts():
    with pytest.raises(InputError, match="1 older versions"):
        hkgdb.ingest(CASES / "reading/fhir_history.json", "ed")


@pytest.mark.parametrize(
    "metas",
    [
        ({"versionId": "9"}, {"versionId": "10"}),
        ({"lastUpdated": "2020-01-02T01:00:00+05:00"}, {"lastUpdated": "2020-01-01T23:00:00Z"}),
    ],
)
@pytest.mark.parametrize("names", ["ab", "ba"])
def test_versions_in_two_exports(tmp_path, metas, names):
    for name, meta, status in zip(names, metas, ["confirmed", "refuted"], strict=True):
        version = resource("Condition", id="c", meta=meta, code=ASTHMA)
        export(
            tmp_path / "x" / f"{name}.ndjson", version | {"verificationStatus": coded("", status)}
        )
    assert documents(tmp_path / "x")["status"].tolist() == ["negated"]


def test_a_deleted_resource_is_gone(tmp_path):
    deletion = {"request": {"method": "DELETE", "url": "Condition/b"}}
    conditions = [resource("Condition", id=id, code=ASTHMA) for id in "ab"]
    path = export(
        tmp_path / "a.ndjson", *conditions, {"resourceType": "Bundle", "entry": [deletion]}
    )
    assert documents(path)["note_id"].tolist() == ["Condition/a"]


def test_what_was_not_given_or_done_is_no_entry():
    found = (
        documents(CASES / "reading/fhir_not_given.ndjson").groupby("text")["patient_id"].agg(set)
    )
    assert found["warfarin"] == {"given", "contained", "ref"}
    assert found["colonoscopy"] == {"pdone"}


def test_an_attachment_in_another_encoding_is_counted_or_read_as_told():
    path = CASES / "reading/fhir_cp1252.ndjson"
    assert list(hkgdb.ingest(path, "ed").set_aside.values()) == [1]
    assert mentions() == {"doc-cp1252": set(), "c": {"asthma"}}
    hkgdb.ingest(path, "ed", encoding="cp1252")
    assert mentions()["doc-cp1252"] == {"fever"}


def test_html_reads_as_it_is_shown():
    hkgdb.ingest(CASES / "text/fhir_html.ndjson", "ed")
    assert list(mentions().values()) == [{"cough"}] * 14


@pytest.mark.parametrize(
    ("relation", "status", "kept"),
    [("replaces", "current", 1), ("appends", "current", 2), ("replaces", "entered-in-error", 1)],
)
def test_a_superseded_note_goes_only_for_its_replacement(tmp_path, relation, status, kept):
    target = [{"code": relation, "target": {"reference": "DocumentReference/old"}}]
    old, new = note("a", id="old", status="superseded"), note("b", status=status, relatesTo=target)
    texts = documents(export(tmp_path / "a.ndjson", old, new))["text"].tolist()
    assert texts == (["a", "b"] if kept == 2 else ["b"] if status == "current" else ["a"])


def test_the_samples_notes_are_all_read(shared_data):
    folders = [shared_data / "records" / name for name in ("fhir", "fhir_notes")]
    assert sum(map(len, iter_documents(folders, notes_only=True))) == 1215


def named(code, display):
    return {"coding": [{"system": SNOMED, "code": code, "display": display}]}


@pytest.mark.parametrize(
    ("type", "fields", "expected"),
    [
        ("Condition", {"verificationStatus": coded("", "provisional")}, "possible"),
        ("Condition", {"clinicalStatus": coded("", "resolved")}, "present"),
        ("Condition", {"recordedDate": "2020-03-01", "abatementDateTime": "2001"}, "historical"),
        ("Condition", {"recordedDate": "2020-03-01", "abatementDateTime": "2020"}, "present"),
        ("Condition", {**MARCH, "abatementPeriod": {"end": "2020-02"}}, "historical"),
        ("Condition", {**MARCH, "abatementPeriod": {"start": "2020-02", "end": "2021"}}, "present"),
        ("Condition", {**MARCH, "abatementString": "about 1998"}, "historical"),
        ("Condition", {"abatementString": "as a child", "encounter": {}}, "historical"),
        ("Condition", {"subject": {"type": "Group", "identifier": {"value": "7"}}}, None),
        ("Observation", {"_valueBoolean": ABSENT}, None),
        ("Observation", {"valueCodeableConcept": ABSENT}, None),
        ("Observation", {"_effectiveDateTime": ABSENT}, "present"),
        ("Observation", {"valueQuantity": {"value": 0, "comparator": ">"}}, "present"),
        ("Observation", {"valueString": "10 years ago"}, "historical"),
        ("MedicationDispense", {"status": "in-progress"}, None),
        ("MedicationDispense", {"status": "stopped", "whenHandedOver": "2020"}, "present"),
        ("MedicationStatement", {"status": "completed"}, "historical"),
        ("MedicationStatement", {"status": "stopped", "effectiveDateTime": "2020"}, "present"),
        ("Condition", {"code": named("160377001", "Family history of asthma")}, "family"),
        ("Condition", {"code": named("161527007", "History of asthma (situation)")}, "historical"),
        ("Condition", {"implicitRules": "http://a.example/rules"}, None),
        ("Condition", {"evidence": [{"modifierExtension": [{"url": "x"}]}]}, None),
        ("Condition", {"modifierExtension": []}, "present"),
        ("Condition", {"subject": {"reference": "Group/1"}}, None),
        ("Observation", {"status": "preliminary"}, "possible"),
        ("Observation", {"valueString": "Mild"}, "present"),
        ("Observation", {"valueString": "No change"}, "present"),
        ("Observation", {"valueString": "Patient declined"}, None),
        ("Observation", {"valueInteger": 0}, "negated"),
        ("Observation", {"valueCodeableConcept": coded(SNOMED, "415684004")}, "possible"),
        ("Observation", {"focus": [{"reference": "Patient/baby"}]}, None),
        ("Observation", {"focus": [{"reference": "Condition/own"}]}, "present"),
        ("Observation", {"code": coded(SNOMED, "416471007"), "valueString": "gout"}, "family"),
        ("FamilyMemberHistory", {"condition": [{"code": ASTHMA}]}, "family"),
        ("AllergyIntolerance", {"verificationStatus": coded("", "refuted")}, "negated"),
        ("Immunization", {"status": "not-done"}, None),
        ("Immunization", {"status": "completed"}, "present"),
        ("MedicationRequest", {"intent": "plan"}, None),
        ("MedicationRequest", {"intent": "plan", "reportedBoolean": True}, "present"),
        ("MedicationDispense", {"status": "declined"}, None),
        ("DiagnosticReport", {"status": "preliminary", "conclusionCode": [ASTHMA]}, "possible"),
    ],
)
def test_fields_that_change_a_resources_meaning(tmp_path, type, fields, expected):
    path = export(tmp_path / "a.ndjson", resource(type, code=ASTHMA) | fields)
    found = documents(path)["status"].fillna("present").tolist()
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"onsetDateTime": "2001", "abatementDateTime": "2002"}, "historical"),
        ({"recordedDate": "2021-01-01", "abatementDateTime": "2020-03-09T10:00:00Z"}, "present"),
        ({"onsetDateTime": "1975", "abatementAge": {"value": 12, "code": "a"}}, "historical"),
        ({"abatementAge": {"value": 60, "code": "mo"}}, "historical"),
        ({"abatementRange": {"low": {"value": 40}, "high": {"value": 50}}}, "present"),
        ({"clinicalStatus": coded("", "resolved"), "encounter": {}}, "present"),
    ],
)
def test_a_condition_and_its_signs_are_history_in_a_visit_after_its_end(tmp_path, fields, status):
    cited = [{"reference": "Condition/c"}]
    visit = resource("Encounter", id="e", period={"start": "2020-03-01"}, reasonReference=cited)
    signs = [{"code": [{"text": "wheezing"}]}]
    asthma = resource("Condition", id="c", code=ASTHMA, evidence=signs) | fields
    found = documents(export(tmp_path / "a.ndjson", person("1970-01-01"), visit, asthma))
    found = found[found["type"].isin(["diagnosis", "complaint"])]
    assert found["status"].fillna("present").tolist() == [status] * 2


def test_the_age_at_which_a_condition_ended_is_compared_with_that_at_the_visit(tmp_path):
    cited = [{"reference": "Condition/c"}]
    visit = resource("Encounter", id="e", period={"start": "2021-01-02"}, reasonReference=cited)
    asthma = resource("Condition", id="c", code=ASTHMA, recordedDate="2020-12-30")
    asthma |= {
        "abatementAge": {"value": 50, "code": "a"},
        "encounter": {"reference": "Encounter/e"},
    }
    found = documents(export(tmp_path / "a.ndjson", person("1970-06-01"), visit, asthma))
    assert found.loc[found["type"] == "diagnosis", "status"].isna().tolist() == [True]


def test_an_episode_of_care_is_not_the_encounter_with_its_id(tmp_path):
    episode, visit = {"reference": "EpisodeOfCare/1"}, {"reference": "Encounter/2"}
    path = export(
        tmp_path / "a.ndjson",
        resource("MedicationAdministration", encounter={}, context=episode),
        note("Fever.") | {"context": {"encounter": [episode, visit]}},
    )
    assert documents(path)["visit_id"].fillna("").tolist() == ["", "2"]


def test_a_drug_is_what_its_medication_says_unless_that_is_an_error(tmp_path):
    mixture = {"ingredient": [{"itemReference": {"display": "morphine"}}]}
    wrong = {"code": {"text": "warfarin"}, "status": "entered-in-error"}
    resources = []
    for id, drug in ("a", mixture), ("b", wrong):
        use = resource("MedicationRequest", medicationReference={"reference": f"Medication/{id}"})
        resources += [use, {"resourceType": "Medication", "id": id, **drug}]
    assert documents(export(tmp_path / "a.ndjson", *resources))["text"].tolist() == ["morphine"]


def omop(folder, table, columns, *rows):
    """An export of one clinical table, whose rows give only these columns."""
    for name in ("person.csv", "concept.csv"):
        write(folder / name, (CASES / "reading/omop_answers" / name).read_text())
    domain = next(domain for domain in DOMAINS if domain.table == table)
    header = f"{table}_id,person_id,{domain.date},{domain.prefix}_concept_id,{columns}"
    lines = (f"{number},1,2020-03-01,{row}" for number, row in enumerate(rows, start=1))
    return write(folder / f"{table}.csv", header, *lines).parent


@pytest.mark.parametrize(
    ("table", "column", "cell", "expected"),
    [
        ("condition_occurrence", "stop_reason", "Entered in error", []),
        ("condition_occurrence", "stop_reason", "Ruled out", ["diagnosis", "negated"]),
        ("condition_occurrence", "stop_reason", "Resolved", ["diagnosis", ""]),
        ("condition_occurrence", "condition_type_concept_id", "32822", ["complaint", ""]),
        ("observation", "observation_type_concept_id", "32822", ["complaint", ""]),
        ("observation", "value_as_string", "2 years ago", ["observation", "historical"]),
        ("drug_exposure", "stop_reason", "Erroneous entry", []),
        ("drug_exposure", "days_supply", "-30", []),
        ("drug_exposure", "days_supply", "0", ["medication", ""]),
        ("procedure_occurrence", "modifier_source_value", "73", []),
        ("procedure_occurrence", "modifier_source_value", "74", ["procedure", ""]),
    ],
)
def test_columns_that_change_an_omop_rows_meaning(tmp_path, table, column, cell, expected):
    found = documents(omop(tmp_path / "cdm", table, column, f"317009,{cell}"))
    rows = found.loc[found["type"] != "demographics", ["type", "status"]]
    assert rows.fillna("").to_numpy().ravel().tolist() == expected


def test_a_users_table_names_the_drug_of_an_ndc(tmp_path):
    cdm = omop(tmp_path / "cdm", "drug_exposure", "drug_source_value", "0,00056017270")
    packed = coded("http://hl7.org/fhir/sid/ndc", "0056-0172-75")
    order = resource("MedicationRequest", medicationCodeableConcept=packed)
    fhir = export(tmp_path / "a.ndjson", order)
    hkgdb.extend_vocabulary(write(tmp_path / "ndc.csv", "kind,name,ndc", "drug,warfarin,0056-0172"))
    for path in cdm, fhir:
        assert Annotator(current_vocabulary())(documents(path)).concepts == (("drug", "warfarin"),)


@pytest.mark.parametrize(
    ("question", "type", "status"),
    [
        (4167217, "observation", "family"),
        (1340204, "observation", "historical"),
        (439224, "allergy", ""),
    ],
)
def test_omop_observations_whose_value_is_the_finding(tmp_path, question, type, status):
    cdm = omop(tmp_path / "cdm", "observation", "value_as_concept_id", f"{question},317009")
    row = documents(cdm).set_index("note_id").loc["observation/1"]
    assert row[["type", "name", "status"]].fillna("").tolist() == [type, "Asthma", status]


@pytest.mark.parametrize(
    "case", ["reading/fhir_answers.ndjson", "reading/omop_answers", "cohorts/mimic_comments"]
)
def test_the_types_asked_for_change_no_row(case):
    def rows(types):
        (request,) = recognise(CASES / case, None, Options(types=types))
        found = pd.concat(entries.complete() for entries in read_entries(request))
        return found[found["type"].isin(RECORD_TYPES)].reset_index(drop=True)

    pd.testing.assert_frame_equal(rows(RECORD_TYPES), rows(TYPES))


def test_equal_ids_from_two_servers_are_two_patients():
    assert hkgdb.ingest(CASES / "safety/two_servers", "ed").patients == 2
    assert mentions() == {
        "a.example/fhir/1": {"asthma", "wheezing"},
        "b.example/fhir/1": {"appendicitis", "abdominal pain"},
    }
    assert details()["age"].tolist() == [70, 6]


def test_one_server_keeps_its_plain_ids(tmp_path):
    """Also where its references go through a proxy, or another file names no server."""
    text = (CASES / "safety/two_servers/0.json").read_text()
    proxied = text.replace('"reference": "https://a.example', '"reference": "http://proxy')
    write(tmp_path / "x" / "a.json", proxied)
    visit = resource("Encounter", id="2", subject={"reference": "Patient/1"})
    export(tmp_path / "x" / "later" / "b.ndjson", visit)
    hkgdb.ingest(tmp_path / "x", "ed")
    assert details()["patient_id"].to_dict() == {"1": "1", "2": "1"}


def person(birth, **fields):
    return {"resourceType": "Patient", "id": "p", "birthDate": birth, **fields}


@pytest.mark.parametrize(
    ("birth", "number", "expected"),
    [("1950", "8", {"p"}), ("2015", "7", {"p"}), ("2015", "8", {"north/p", "south/p"})],
)
def test_folders_are_two_servers_if_their_patients_differ(tmp_path, birth, number, expected):
    for folder, born, known in ("north", "1950-01-01", "7"), ("south", birth, number):
        patient = person(born, identifier=[{"value": known}])
        export(tmp_path / "x" / folder / "a.ndjson", patient, resource("Encounter", id=folder))
    hkgdb.ingest(tmp_path / "x", "ed")
    assert set(details()["patient_id"]) == expected


def test_two_people_with_one_id_in_one_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="give each server's files a folder"):
        hkgdb.ingest(export(tmp_path / "a.ndjson", person("1950"), person("2015")), "ed")


def test_a_merged_patient_is_one(tmp_path):
    link = [{"type": "replaced-by", "other": {"reference": "Patient/q"}}]
    kept = person("1951", id="q", deceasedDateTime="2021-02-03")
    path = export(tmp_path / "a.ndjson", person("1950", link=link), kept, resource("Encounter"))
    found = documents(path).set_index("type")
    assert set(found["patient_id"]) == {"q"}
    assert found.loc["death", "age"] == 70


@pytest.mark.parametrize(
    ("type", "other", "expected"),
    [
        ("refer", "Patient/q", {"q"}),
        ("seealso", "Patient/q", {"p"}),
        ("refer", "Patient/absent", {"p", "q"}),
        ("seealso", "RelatedPerson/q", {"p", "q"}),
        ("seealso", "https://other.example/Patient/q", {"p", "q"}),
    ],
)
def test_linked_records_of_one_export_are_one_patient(tmp_path, type, other, expected):
    link = [{"type": type, "other": {"reference": other}}]
    path = export(tmp_path / "a.ndjson", person("1950", link=link), person("1950", id="q"))
    assert set(documents(path)["patient_id"]) == expected


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (
            "fhir_comparator.ndjson",
            {"lt5": "<5", "eq5": "5", "gt200": ">200", "eq200": "200", "strlt5": "<5"}
            | {"str80": "80", "int80": "80"},
        ),
        ("omop_operator", {"1": "<5", "2": "5", "3": ">200", "4": "200", "5": "<5", "6": "<5"}),
        ("mimic_comments", {"1": "<0.01", "2": "<0.01", "3": "0.5", "4": "1000", "5": "450"}),
    ],
)
def test_results_keep_their_comparators(case, expected):
    labs = documents(CASES / "cohorts" / case).dropna(subset="value").set_index("patient_id")
    results = labs["comparator"].fillna("") + labs["value"].map("{:g}".format)
    assert results.to_dict() == expected


def test_tests_keep_their_specimens(tmp_path):
    labs = documents(CASES / "cohorts/mimic_fluids").query("name == 'pH'")
    assert labs[["specimen", "value"]].to_numpy().tolist() == [["blood", 7.1], ["urine", 5.5]]
    lab = resource("Observation", category=[coded("", "laboratory")], code={"text": "Glucose"})
    path = export(
        tmp_path / "a.ndjson",
        lab | {"specimen": {"reference": "Specimen/s"}},
        lab | {"code": {"text": "Glucose [Mass/volume] in Serum or Plasma"}},
        {"resourceType": "Specimen", "id": "s", "type": named("122575003", "Urine specimen")},
    )
    assert documents(path)["specimen"].tolist() == ["urine", "serum or plasma"]


def test_what_was_not_read_is_listed(cli, tmp_path):
    path = export(tmp_path / "a.ndjson", resource("Encounter"), resource("CarePlan"))
    assert "not read: 1 CarePlan" in cli("ingest", path, "--dataset", "a").err
    assert "DISCHTIME" in cli("ingest", CASES / "reading/mimic_iii", "--dataset", "b").err
