"""``ingest``, ``extract`` and the index read every input alike."""

import json
import os
from collections import defaultdict
from pathlib import Path
from random import Random

import pandas as pd
import pytest

import hkgdb
from hkgdb.cohorts.boolean.selection import Selector
from hkgdb.cohorts.index.annotated import annotated
from hkgdb.cohorts.index.reader import open_index
from hkgdb.core.concepts import CONCEPT_KINDS
from hkgdb.vocabulary.current import current_vocabulary
from tests.cohorts.indexes import scores
from tests.cohorts.phenotypes import SAMPLES, expected_cohorts

CASES = Path(__file__).parents[1] / "cases"
SMALL = [
    *(f"reading/{name}.csv" for name in ("notes_with_icd", "several_codes", "codes_and_words")),
    *(f"reading/{name}.csv" for name in ("questionnaire", "symptom_lists", "wide_two_diseases")),
    *(f"reading/{name}" for name in ("fhir_answers.ndjson", "omop_answers", "mimic_iii")),
    *("cohorts/stroke.csv", "safety/two_servers", "text/fhir_html.ndjson"),
]
EXPORTS = [
    "omop",
    "omop_gibleed/GiBleed_5.3.zip",
    "omop_mimic/mimic_iv_demo_omop.zip",
    "fhir fhir_notes",
    "mimic_iv_demo",
    "mimic_iv_ed_demo",
]
TABLES = ["mtsamples/*.csv.gz", "nhamcs/*.csv.gz", "namcs/*.csv.gz"]
FIRST_ROWS = int(os.environ.get("HKGDB_TEST_ROWS", 200))  # Of each of those tables.

SENTENCES = ["Has {}.", "No {}.", "Mother has {}.", "History of {}.", "Possible {}.", "<p>{}</p>"]
NAMES = ["asthma", "cough", "lung cancer", "portal hypertension", "HTN", "fever", "Lipitor", "CP"]
CODES = ["I10", "C90.00", "Z85.3", "Z80.3", "R05.9", "E11.22", "428.0", "r/o J18.9", ""]


def recorded(dataset):
    """Each patient's concepts. Records that have no patient count by what they hold."""
    records = hkgdb.get_dataset(dataset)
    patients, ids = records.details["patient_id"], records.details["record_id"]
    owners = list(zip(patients.notna(), patients.fillna(ids), strict=True))
    found = {owner: set() for owner in owners}
    for kind in "disease", "symptom", "excluded":
        matrix = getattr(records, kind if kind == "excluded" else f"{kind}s")
        for row, column in zip(*matrix.nonzero(), strict=True) if matrix is not None else ():
            found[owners[row]].add((kind, getattr(records, f"{kind}_names")[column]))
    named = {patient: concepts for (known, patient), concepts in found.items() if known}
    return named, sorted(sorted(concepts) for (known, _), concepts in found.items() if not known)


def check(paths):
    hkgdb.cohort.index(paths, index="i")
    return check_indexed(paths)


def check_indexed(paths):
    hkgdb.ingest(paths, "ingested", unit="visit")
    hkgdb.cohort.select('NOT "xyzzy"', index="i", dataset="saved")
    assert recorded("saved") == recorded("ingested")

    index, vocabulary = open_index("i"), current_vocabulary()
    table = hkgdb.extract(paths, coded=True, kinds=CONCEPT_KINDS).table
    table = table[table["assertion"].isin(["present", "historical"])].astype("str")
    # The rows of an export may share an id, which then does not tell whose a mention is.
    owners = index.read(range(len(index)), ["note_id"]).assign(patient=index.patients)
    table = table.merge(owners.assign(sure=~owners.duplicated("note_id", keep=False)))
    least, most = defaultdict(set), defaultdict(set)
    holders = defaultdict(lambda: (set(), set()))
    for *key, patient, sure in table[["kind", "concept", "patient", "sure"]].to_numpy().tolist():
        for patients in holders[tuple(key)][not sure :]:
            patients.add(patient)
    for key, (sure, every) in holders.items():
        ancestors = vocabulary.ancestors(key)
        above = [ancestor.name for ancestor in ancestors if ancestor.core]
        for name in key[1], *above:
            least[name.lower()] |= sure
        for name in key[1], *(ancestor.name for ancestor in ancestors):
            most[name.lower()] |= every
    selector, shared_ids = Selector(index, vocabulary), not table["sure"].all()
    # Every concept that either of them finds, and every core concept above one.
    for name in {*least, *map(str.lower, annotated(index, vocabulary).mentions.names())}:
        definition = 'concept "{}"'.format(name.replace('"', ""))
        found = set(selector.select(definition).patients.nonzero()[0].tolist())
        assert least[name] <= found <= most[name], name
        assert found == most[name] or shared_ids, name
    return len(least)


@pytest.mark.parametrize("case", SMALL)
def test_the_small_cases(case):
    check(CASES / case)


@pytest.mark.parametrize("folders", EXPORTS)
def test_the_public_exports(folders, shared_data, tmp_path):
    """All checks of an export stand together, since indexing it is most of their time."""
    paths = [shared_data / "records" / name for name in folders.split()]
    first = hkgdb.cohort.index(paths, index="i")
    assert check_indexed(paths) > 30
    if (sample := folders.partition("/")[0]) in SAMPLES:
        check_phenotypes(sample, *(shared_data / "records" / sample).glob("*.zip"), tmp_path)
    if "/" not in folders:
        again = hkgdb.cohort.index(paths, index="i")
        assert (again.added, again.replaced, again.documents) == (0, 0, first.documents)
        assert 0 < len(scores("pain sinusitis", model="bm25", sex="f")) < first.patients


def check_phenotypes(sample, path, folder):
    for definition, right in expected_cohorts(sample, path):
        hkgdb.cohort.select(definition, index="i", out=folder / "found.parquet")
        found = pd.read_parquet(folder / "found.parquet").set_index("patient_id")
        assert found["index_date"].to_dict() == right != {}, definition
    if sample == "omop_gibleed":
        asked = "celecoxib", "diclofenac", "NSAID", "GI bleed", 'NOT "xyzzy"'
        sizes = [hkgdb.cohort.select(text, index="i").size for text in asked]
        assert sizes == [1844, 850, 2694, 479, 2694]


@pytest.mark.parametrize("pattern", TABLES)
def test_the_first_rows_of_the_public_tables(pattern, shared_data, tmp_path):
    path = next((shared_data / "records").glob(pattern))
    rows = pd.read_csv(path, dtype=str, keep_default_na=False, nrows=FIRST_ROWS)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert check(tmp_path / "rows.csv") > 30


def generated(format, random, folder):
    def some(choices):
        return [random.choice(choices) for _ in range(40)]

    def prose():
        return [
            f"{a} {b}".format(*some(NAMES))
            for a, b in zip(*map(some, [SENTENCES] * 2), strict=True)
        ]

    visits = some([f"v{number}" for number in range(15)])
    patients = {
        visit: random.choice(["", "unknown", "1", "1.0", "2", "3"]) for visit in sorted(visits)
    }
    of_visits = {"record_id": visits, "patient_id": [patients[visit] for visit in visits]}
    columns = {
        "notes": {"note_id": range(40), "patient_id": some(["", "1", "2", "7"]), "text": prose()}
        | {"type": some(["note", "letter", "medication", "lab"]), "icd10": some(CODES[:6])}
        | {"chief_complaint": some(["", *NAMES])},
        "odd types": {"note_id": range(40), "patient_id": range(40)}
        | {"type": some(["Procedure", "Complaint", "Allergy"])}
        | {"text": [f"{text} " * random.choice([1, 60]) for text in prose()]},
        "notes of visits": {"note_id": range(40), "visit_id": visits, "text": prose()}
        | {"patient_id": [random.choice(["", patients[visit]]) for visit in visits]},
        "visits": of_visits | {"icd": some(CODES), "chief_complaint": some(NAMES)},
        "mentions": of_visits
        | {"kind": some(["disease", "symptom"]), "concept": some([*NAMES, "zorblax"])}
        | {"assertion": some(["present", "negated", "historical"])},
        "wide": {"disease": some(NAMES[:1] + NAMES[2:5])}
        | {name: some([0, 1]) for name in ("cough", "fever", "headache")},
    }
    if format == "text":
        for number, text in enumerate(prose()):
            (folder / f"{number}.txt").write_text(text)
    elif format == "phenopackets":
        for number in range(5):
            features = [
                {"type": {"id": term}, "excluded": random.random() < 0.3}
                for term in ("HP:0001250", "HP:0002315", "HP:0001945")
            ]
            packet = {"id": f"p{number}", "subject": {"id": f"s{number}"}, "metaData": {}}
            packet |= {
                "phenotypicFeatures": features,
                "diseases": [{"term": {"id": "MONDO:0007947"}}],
            }
            (folder / f"{number}.json").write_text(json.dumps(packet))
    else:
        pd.DataFrame(columns[format]).to_csv(folder / "rows.csv", index=False)
    return folder


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "format",
    ["notes", "odd types", "notes of visits", "visits", "mentions", "wide", "text", "phenopackets"],
)
def test_generated_inputs(format, seed, tmp_path):
    (tmp_path / "input").mkdir()
    assert check(generated(format, Random(seed), tmp_path / "input")) > 3
