import pytest

import hkgdb
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.packaged import packaged_vocabulary
from hkgdb.vocabulary.store import changes_path


@pytest.fixture
def table(tmp_path):
    def write(text):
        (path := tmp_path / "concepts.csv").write_text(text, encoding="utf-8")
        return path

    return write


def test_show(cli):
    assert cli("vocabulary", "show", "--json").json["source"] == "packaged"
    assert "myocardial infarction" in cli("vocabulary", "show", "heart attack").out
    assert cli("vocabulary", "show", "J45.909", "--json").json[0]["name"] == "asthma"
    assert "Did you mean 'asthma'" in cli("vocabulary", "show", "astma").err


def test_json_has_every_field_and_code_system_even_if_empty(cli):
    (shown,) = cli("vocabulary", "show", "acute cystitis", "--json").json
    assert (shown["lay_terms"], shown["close_terms"], shown["codes"]["rfv"]) == ([], [], [])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_an_export_replaces_the_vocabulary_with_itself(cli, tmp_path, suffix):
    first, second = tmp_path / f"concepts.{suffix}", tmp_path / f"again.{suffix}"
    cli("vocabulary", "export", "--core", "--out", first)
    assert cli("vocabulary", "replace", first, "--json").json["source"] == "replaced"
    hkgdb.export_vocabulary(second)
    assert second.read_bytes() == first.read_bytes()
    vocabulary = current_vocabulary()
    for key in (concept.key for concept in packaged_vocabulary().concepts):
        assert vocabulary.links_of(*key) == packaged_vocabulary().links_of(*key)
    assert vocabulary.ancestors(("symptom", "productive cough")) == [vocabulary.match("cough")]
    assert vocabulary.read_code("icd10", "Z80.3").assertion == "family"


def test_extensions_add_up_until_a_reset(cli, table):
    hkgdb.extend_vocabulary(table("Kind;Name;ICD-10\nDisease;Dengue;A90, A91\n"))
    hkgdb.extend_vocabulary(table("kind,name,synonyms\nsymptom,FEVER,fiebre|Fieber\n"))
    vocabulary = current_vocabulary()
    assert vocabulary.match("fiebre") == vocabulary.match("pyrexia")
    assert vocabulary.match("dengue") in vocabulary.match_code("icd10", "A91")
    assert vocabulary.digest != packaged_vocabulary().digest
    assert cli("vocabulary", "reset", "--json").json["digest"] == packaged_vocabulary().digest


def test_the_users_concepts_take_no_record_from_a_core_concept(table):
    rows = "disease,sugar foot,E11.62,\ndisease,metabolic,E11.9|I10,\n"
    rows += "disease,toe gout,,MONDO:0005393\n"
    hkgdb.extend_vocabulary(table(f"kind,name,icd10,parents\n{rows}"))
    vocabulary = current_vocabulary()
    for code, own in ("E11.620", "sugar foot"), ("E11.9", "metabolic"):
        found = vocabulary.match_code("icd10", code)
        lines = {one.name for c in found for one in (c, *vocabulary.ancestors(c.key))}
        assert {own, "type 2 diabetes"} <= lines
        assert "hypertension" not in lines
    assert vocabulary.match("toe gout").parents == ("gout",)


def test_the_users_table_decides_what_a_name_means(table):
    hkgdb.extend_vocabulary(table("kind,name,aliases\nsymptom,chills,pyrexia\n"))
    assert current_vocabulary().match("pyrexia").name == "chills"


def test_awkward_names_survive(table, tmp_path):
    names = ["NA", "a|b", "=1+1", "Ménière’s disease", "007"]
    hkgdb.replace_vocabulary(table("kind,name\n" + "".join(f"disease,{n}\n" for n in names)))
    hkgdb.export_vocabulary(path := tmp_path / "out.csv")
    hkgdb.replace_vocabulary(path)
    assert "'=1+1" in path.read_text(encoding="utf-8")
    assert current_vocabulary().names("disease") == names
    assert current_vocabulary().match("fever") is None


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("device,stent,,", "kind must be one of"),
        ("disease,,,", "name is empty"),
        ("disease,x,pneumonia,", "is no icd10 code"),
        ("symptom,x,,HPO:0001945", "no prefix that hkgdb knows"),
    ],
)
def test_a_bad_row_is_named_and_changes_nothing(cli, table, row, message):
    outcome = cli("vocabulary", "extend", table(f"kind,name,icd10,terms\ndisease,ok,,\n{row}\n"))
    assert "line 3" in outcome.err
    assert message in outcome.err
    assert hkgdb.show_vocabulary().source == "packaged"


@pytest.mark.parametrize(
    ("stored", "message"), [('{"format_version": 3, "concepts": 1}', "Upgrade"), ("{", "damaged")]
)
def test_a_newer_or_damaged_store_is_refused_and_kept(cli, stored, message):
    hkgdb.reset_vocabulary()
    changes_path().write_text(stored)
    assert message in cli("vocabulary", "reset").err
    assert changes_path().read_text() == stored
