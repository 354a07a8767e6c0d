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


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet"])
def test_an_export_replaces_the_vocabulary_with_itself(cli, tmp_path, suffix):
    path = tmp_path / f"concepts.{suffix}"
    digest = cli("vocabulary", "export", "--out", path, "--json").json["digest"]
    after = cli("vocabulary", "replace", path, "--json").json
    assert (after["source"], after["digest"]) == ("replaced", digest)
    assert current_vocabulary().all_links == packaged_vocabulary().all_links


def test_extensions_add_up_until_a_reset(cli, table):
    hkgdb.extend_vocabulary(table("Kind;Name;ICD-10\nDisease;Dengue;A90, A91\n"))
    hkgdb.extend_vocabulary(table("kind,name,synonyms\nsymptom,FEVER,fiebre|Fieber\n"))
    vocabulary = current_vocabulary()
    assert vocabulary.match("fiebre") == vocabulary.match("pyrexia")
    assert vocabulary.match_code("icd10", "A91") == (vocabulary.match("dengue"),)
    assert vocabulary.digest != packaged_vocabulary().digest
    assert cli("vocabulary", "reset", "--json").json["digest"] == packaged_vocabulary().digest


def test_the_users_table_decides_what_a_wording_or_code_means(table):
    hkgdb.extend_vocabulary(table("kind,name,icd10\ndisease,cystitis,N300\n"))
    vocabulary = current_vocabulary()
    assert [concept.name for concept in vocabulary.match_code("icd10", "N30.00")] == ["cystitis"]
    assert "cystitis" not in vocabulary.match("UTI").synonyms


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
        ("drug,aspirin,,", "kind must be one of"),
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
    ("stored", "message"), [('{"format_version": 2, "concepts": 1}', "Upgrade"), ("{", "damaged")]
)
def test_a_newer_or_damaged_store_is_refused_and_kept(cli, stored, message):
    hkgdb.reset_vocabulary()
    changes_path().write_text(stored)
    assert message in cli("vocabulary", "reset").err
    assert changes_path().read_text() == stored
