"""The whole vocabulary against the public code lists, mappings and records."""

import gzip
import os
import pickle
import time
from collections import Counter

import pandas as pd
import pytest

import hkgdb
from hkgdb.core.concepts import KINDS
from hkgdb.storage.datasets import get_dataset
from hkgdb.vocabulary.building.draft import Draft
from hkgdb.vocabulary.building.hierarchy import applicable
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import Concept, split_cell
from hkgdb.vocabulary.layer import Layer, compiled
from hkgdb.vocabulary.packaged import build_folder, packaged_vocabulary, rows_of
from hkgdb.vocabulary.prefixes import standard_curie
from hkgdb.vocabulary.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def vocabulary():
    return packaged_vocabulary()


@pytest.fixture(scope="module")
def every(vocabulary):
    return vocabulary.every(KINDS)


def line_of(vocabulary, concept):
    return {one.name for one in (concept, *vocabulary.ancestors(concept.key))}


def mappings(shared_data, name):
    path = shared_data / f"ontologies/mondo_exactmatch_{name}.sssom.tsv.gz"
    table = pd.read_csv(path, sep="\t", comment="#", usecols=["subject_id", "object_id"])
    return zip(table["subject_id"], table["object_id"].map(standard_curie), strict=True)


def test_the_codes_of_chapters_a_to_r_keep_a_concept(vocabulary, shared_data):
    with gzip.open(shared_data / "ontologies/icd10cm-codes-2024.txt.gz", "rt") as lines:
        codes = [line.split()[0] for line in lines if line[0] <= "R"]
    assert sum(bool(vocabulary.match_code("icd10", code)) for code in codes) >= 0.98 * len(codes)


def test_mimics_diagnoses_keep_a_concept_and_type_2_diabetes_its_stays(vocabulary, shared_data):
    path = next((shared_data / "records/mimic_iv_demo").rglob("diagnoses_icd*"))
    rows = pd.read_csv(path, dtype=str)
    rows = rows[~(rows["icd_version"] + rows["icd_code"]).str.match("9[EV]|10[V-Z]")]
    found = [
        vocabulary.match_code(f"icd{version}", code)
        for version, code in zip(rows["icd_version"], rows["icd_code"], strict=True)
    ]
    assert sum(map(bool, found)) >= 0.97 * len(rows)
    diabetic = [any("type 2 diabetes" in line_of(vocabulary, c) for c in some) for some in found]
    assert rows["hadm_id"][diabetic].nunique() == 110


def test_codes_join_the_terms_that_mondo_maps_them_to(vocabulary, shared_data):
    outcomes = Counter()
    for term, code in mappings(shared_data, "icd10cm"):
        theirs, ours = (
            vocabulary.match_term(term, "disease"),
            vocabulary.match_term(code, "disease"),
        )
        if theirs and ours:
            outcomes[theirs.name in line_of(vocabulary, ours)] += 1
    assert outcomes[True] >= 0.9 * outcomes.total() > 1500


def test_uncommon_codes_are_all_kept(tmp_path):
    expected = {
        "R65.21": "septic shock",
        "J95.851": "ventilator associated pneumonia",
        "C20": "rectal cancer",
        "M33.20": "polymyositis",
        "M31.30": "granulomatosis with polyangiitis",
        "M08.00": "juvenile idiopathic arthritis",
        "D46.9": "myelodysplastic syndrome",
        "L40.50": "psoriatic arthritis",
    }
    rows = "".join(f"{number},{code}\n" for number, code in enumerate(expected, start=1))
    (path := tmp_path / "uncommon_codes.csv").write_text(f"record_id,icd10\n{rows}")
    hkgdb.ingest(path, dataset="codes")
    records = get_dataset("codes")
    assert [records.disease_names[i] for i in records.diseases.indices] == list(expected.values())


@pytest.mark.parametrize(
    ("system", "code", "name", "assertion"),
    [
        ("icd10", "Z85.3", "breast cancer", "historical"),
        ("icd9", "V10.3", "breast cancer", "historical"),
        ("icd10", "Z80.3", "breast cancer", "family"),
        ("icd10", "B90.9", "tuberculosis", "historical"),
        ("icd10", "I25.2", "myocardial infarction", "historical"),
        ("icd10", "S06.0X0S", "concussion", "historical"),
        ("icd10", "S06.0X0A", "concussion", "present"),
        ("icd9", "154.1", "rectal cancer", "present"),
    ],
)
def test_a_history_code_is_not_the_disease(vocabulary, system, code, name, assertion):
    concepts, found = vocabulary.read_code(system, code)
    assert ([concept.name for concept in concepts], found) == ([name], assertion)
    assert bool(vocabulary.match_code(system, code)) == (assertion == "present")


@pytest.mark.parametrize(
    ("name", "ancestor", "holds"),
    [
        ("productive cough", "cough", True),
        ("glioblastoma", "brain tumor", True),
        ("rectal cancer", "cancer", True),
        ("septic shock", "sepsis", True),
        ("type 2 diabetes", "diabetes mellitus", True),
        ("pulmonary hypertension", "hypertension", False),
        ("pulmonary arterial hypertension", "hypertension", False),
        ("psoriatic arthritis", "rheumatoid arthritis", False),
        ("asthma", "chronic obstructive pulmonary disease", False),
    ],
)
def test_is_a_is_real_subsumption(vocabulary, name, ancestor, holds):
    concept, wider = vocabulary.match(name), vocabulary.match(ancestor)
    assert concept.name == name
    assert (wider in vocabulary.ancestors(concept.key)) == holds
    assert (concept in vocabulary.descendants(wider.key)) == holds


def test_old_ids_find_the_terms_that_replace_them(vocabulary):
    assert vocabulary.match_term("HP:0000266", "symptom").name == "headache"
    assert vocabulary.match_term("MONDO:0000002", "disease").curie == "MONDO:0009299"


def test_an_id_is_one_concepts_and_a_concept_has_one_id_of_an_ontology(every):
    owners = Counter(term for one in every for term in (*one.terms, *one.former_terms))
    assert [term for term, count in owners.items() if count > 1] == []
    for prefix in ("MONDO:", "HP:"):
        assert max(sum(term.startswith(prefix) for term in one.terms) for one in every) == 1


@pytest.mark.parametrize("name", ["doid", "mesh", "omim", "orphanet", "umls"])
def test_mondos_mappings_equate_no_core_concept_with_another(vocabulary, shared_data, name):
    owners = {term: concept for concept in vocabulary.concepts for term in concept.terms}
    pairs = [
        (term, owners[other]) for term, other in mappings(shared_data, name) if other in owners
    ]
    assert pairs
    assert [t for t, own in pairs if vocabulary.match_term(t, "disease") not in (None, own)] == []


def test_unsafe_synonyms_are_not_sought_in_text(every):
    sought = {wording.text.lower() for concept in every for wording in concept.wordings()}
    assert {"glioblastoma multiforme", "cadasil", "wegener granulomatosis"} <= sought
    unsafe = {"all", "was", "charge", "sterile", "cutting", "epididymis", "disease", "syndrome"}
    assert unsafe & sought == set()


def test_a_name_in_both_ontologies_has_one_meaning_unless_a_kind_is_given(vocabulary):
    assert vocabulary.match("osteosarcoma").curie == "MONDO:0009807"
    assert vocabulary.match("osteosarcoma", "symptom").curie == "HP:0002669"
    assert vocabulary.match("constipation").kind == "symptom"


def test_it_names_its_releases(vocabulary):
    assert list(vocabulary.releases) == ["Mondo", "HPO", "ICD-10-CM", "ICD-9-CM"]
    assert all(any(map(str.isdigit, release)) for release in vocabulary.releases.values())


def test_another_process_gets_it_from_a_small_pickle(vocabulary, forked):
    sent = pickle.dumps(vocabulary)
    script = "import pickle; assert pickle.loads(sent).match('GBM').name == 'glioblastoma'"
    assert (len(sent) < 1000, forked(exec, script, {"sent": sent}).wait()) == (True, 0)


def test_every_code_has_the_shape_of_its_system(every):
    listed = [(system, code) for one in every for system in one.codes for code in one.codes[system]]
    assert [code for system, code in listed if not code_key(system, code)] == []


def test_the_additions_name_only_concepts_of_these_releases(vocabulary):
    named = [
        (row["kind"], name)
        for row in rows_of("additions.tsv")
        for name in split_cell("|".join([row["name"], row["children"], row["not_children"]]))
    ]
    assert [n for k, n in named if not (vocabulary.get(k, n) or vocabulary.match_term(n, k))] == []


def test_a_term_that_a_release_has_renamed_is_passed_over():
    draft = Draft([Concept("disease", "gout"), Concept("disease", "arthritis")])
    row = {"kind": "disease", "new_term": "", "children": "gout|renamed", "not_children": ""}
    rows = applicable(draft, [row | {"name": "arthritis"}, row | {"name": "retired"}])
    assert [(row["name"], row["children"]) for row in rows] == [("arthritis", "gout")]


def aged(path, days):
    os.utime(path, (time.time() - days * 24 * 3600,) * 2)
    return path


def test_idle_builds_leave_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HKGDB_CACHE", str(tmp_path))
    idle, shared, own = map(build_folder, ("idle", "shared", "own"))
    for folder, days in (idle, 15), (shared, 3), (own, 40):
        (folder / "concepts").touch()
        aged(folder, days)
    build_folder("own")
    assert sorted(file.parent.name for file in tmp_path.rglob("concepts")) == ["own", "shared"]


def test_a_derived_file_takes_the_place_of_an_older_one(tmp_path):
    vocabulary = Vocabulary(layers=[Layer(compiled([]), tmp_path)])
    for name in ("lexicon-1", "other-1"):
        vocabulary.derived(name, lambda: b"old", bytes)
        aged(tmp_path / name, 2)
    assert vocabulary.derived("lexicon-2", lambda: b"new", bytes) == b"new"
    assert sorted(file.name for file in tmp_path.glob("*-?")) == ["lexicon-2", "other-1"]
