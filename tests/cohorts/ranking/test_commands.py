"""``cohort index``, ``search`` and ``grid`` as a user runs them."""

import stat
from datetime import date

import pytest
import pytrec_eval

import hkgdb
from hkgdb.cohorts.ranking.choices import GRID
from tests.cohorts.indexes import indexed, scores

NOTES = """note_id,patient_id,date,type,age,sex,text
1,007,2020-03-01 18:30,note,65.5,F,"Gout, and a fever of 39."
2,007,2022-06-01,lab,,,Uric acid high: gout
3,kid,2021-01-01,Letter,8,M,Fever and cough
4,Jo Ann,,note,,,Gout again. Gout always.
"""
TOPICS = "topic,form,text\n" + "".join(
    f"t 1,{form},{text}\n2,{form},cough\n3,{form},unheard\n"
    for form, text in zip("AbC", ["gout", "gout with fever", "uric acid"], strict=True)
)


@pytest.fixture
def clinic(cli, tmp_path):
    (tmp_path / "notes.csv").write_text(NOTES)
    (tmp_path / "topics.csv").write_text(TOPICS)
    done = cli("cohort", "index", tmp_path / "notes.csv", "--index", "i", "--json").json
    assert (done["documents"], done["patients"], done["added"]) == (4, 3, 4)


def test_search_lists_patients_with_passages(cli, clinic):
    arguments = "cohort", "search", "fever gout", "--index", "i", "--model", "BM25", "--top", 1
    (hit,) = cli(*arguments, "--json").json
    assert (hit["patient_id"], hit["rank"]) == ("007", 1)
    assert hit["score"] == hit["passages"][0]["score"] > hit["passages"][1]["score"]
    assert "note 1, 2020-03-01: [Gout], and a [fever] of 39" in cli(*arguments).out
    assert cli("cohort", "search", "unheard", "--index", "i", "--json").json == []


def test_a_passage_is_the_best_stretch_of_a_long_note():
    text = "Gout. " + "Café au lait. " * 40 + "Fever with gout. " + "Rest. " * 40
    indexed({"a": text, "b": "nothing"})
    (passage,) = hkgdb.cohort.search("gout fever", index="i", model="bm25").passages[0]
    assert text[passage.start :].startswith(passage.text)
    assert [passage.text[start:end] for start, end in passage.matches] == ["Fever", "gout"]


@pytest.mark.parametrize("model", ["bm25", "enhanced"])
@pytest.mark.parametrize(
    ("text", "limits", "patients"),
    [
        ("fever", {"max_age": 65, "min_age": 18}, {"007"}),
        ("fever", {"max_age": 17}, {"kid"}),
        ("uric", {"min_age": 67, "sex": "F"}, {"007"}),
        ("uric", {"max_age": 66}, set()),
        ("fever", {"sex": "male"}, {"kid"}),
        ("fever", {"until": "March 1, 2020"}, {"007"}),
        ("fever", {"since": date(2020, 3, 2)}, {"kid"}),
        ("fever", {"since": "2020", "until": "2020"}, {"007"}),
        ("fever", {"until": "2020-03"}, {"007"}),
        ("fever", {"until": "2020-02"}, set()),
        ("uric", {"subset": "notes"}, set()),
    ],
)
def test_filters(clinic, model, text, limits, patients):
    assert set(scores(text, model=model, **limits)) == patients


def test_other_types_can_be_named_as_notes(cli, clinic):
    assert scores("cough", subset="notes") == {}
    assert cli("cohort", "index", "--index", "i", "--note-type", "letter").code == 0
    assert list(scores("cough", subset="notes")) == ["kid"]


def test_an_index_without_notes_or_ages_says_so():
    indexed([{"text": "gout", "type": "Discharge summary"}])
    with pytest.raises(hkgdb.InputError, match=r"Discharge summary.*--note-type"):
        scores("gout", subset="notes")
    with pytest.raises(hkgdb.InputError, match="states the age"):
        scores("gout", min_age=18)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "?!"], "no words"),
        (["search", "gout " * 30_000], "Shorten"),
        (["search", "gout", "--model", "bert"], "lm_dirichlet"),
        (["search", "gout", "--top", 0], "1 or more"),
        (["search", "gout", "--since", "01/02/2020"], "2024-01-31"),
        (["search", "gout", "--since", "2021-01-01", "--until", "2020-01-01"], "Swap"),
        (["search", "gout", "--min-age", 50, "--max-age", 40], "No age"),
        (["search", "gout", "--sex", "1"], "female or male"),
        (["index"], "Give the files"),
        (["index", "notes.csv", "--remove-patient", "007"], "goes alone"),
    ],
)
def test_mistakes_are_explained(cli, clinic, arguments, message):
    outcome = cli("cohort", *arguments, "--index", "i")
    assert outcome.code == 1
    assert message in outcome.err


def test_a_patient_can_be_removed(cli, clinic):
    assert "2 removed" in cli("cohort", "index", "--index", "i", "--remove-patient", "007").out
    assert list(scores("gout", model="bm25")) == ["Jo Ann"]


def test_the_grid_holds_what_single_searches_find(cli, clinic, tmp_path):
    arguments = "--index", "i", "--topics", tmp_path / "topics.csv", "--out", tmp_path / "runs"
    assert len(cli("cohort", "grid", *arguments, "--json").json) == len(GRID) == 48
    for form, *choices in GRID:
        path = tmp_path / "runs" / f"{form}.{'.'.join(choices)}.run"
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        run = pytrec_eval.parse_run(path.read_text().splitlines())
        text = {"A": "gout", "B": "gout with fever", "C": "uric acid"}[form]
        single = scores(text, **dict(zip(["subset", "aggregate", "model"], choices, strict=True)))
        expected = {patient.replace(" ", "%20"): score for patient, score in single.items()}
        assert run["t%201"] == pytest.approx(expected, rel=1e-7)
        assert "3" not in run


def test_the_grid_tells_of_unmet_topics_and_earlier_runs(cli, clinic, tmp_path):
    arguments = "--index", "i", "--topics", tmp_path / "topics.csv", "--out", tmp_path / "runs"
    first = cli("cohort", "grid", *arguments).err
    assert "for these topics: 3." in first
    assert "earlier runs" not in first
    (tmp_path / "topics.csv").write_text("topic,text\n1,gout\n")
    assert "will read: B.all.max.bm25" in cli("cohort", "grid", *arguments).err


def test_the_grid_can_add_the_enhanced_model(clinic, tmp_path):
    (tmp_path / "one.csv").write_text("topic,text\n1,gout\n")
    runs = hkgdb.cohort.grid(index="i", topics=tmp_path / "one.csv", out=tmp_path, enhanced=True)
    assert runs["model"].value_counts()["enhanced"] == 4
    lines = (tmp_path / "A.all.max.enhanced.run").read_text().splitlines()
    single = [patient.replace(" ", "%20") for patient in scores("gout", model="enhanced")]
    assert [line.split()[2] for line in lines] == single


def test_a_passage_keeps_the_signs_of_its_last_word():
    indexed({"a": "Tumour (HER2+)."})
    assert hkgdb.cohort.search("tumour", index="i").passages[0][0].text == "Tumour (HER2+)"


@pytest.mark.parametrize(
    "arguments",
    [
        ["pool", "--run", "a.run", "--truth"],
        ["pool", "--run"],
        ["score", "--run", "a.run", "--qrels"],
        ["taxonomy", "tag", "--topics"],
    ],
)
def test_no_result_is_written_over_its_input(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    table = "topic,patient_id,relevance,text\n1,a,1,gout\n"
    (tmp_path / "a.run").write_text("1 Q0 a 1 1 a\n")
    (tmp_path / "in.csv").write_text(table)
    assert "also an input" in cli("cohort", *arguments, "in.csv", "--out", "./in.csv").err
    assert (tmp_path / "in.csv").read_text() == table


@pytest.mark.parametrize("model", ["bm25", "enhanced"])
def test_the_passage_among_equals_does_not_depend_on_segments(model):
    rows = [
        {"note_id": "1", "patient_id": "a", "type": "vital", "text": "urate left"},
        {"note_id": "2", "patient_id": "a", "type": "lab", "text": "urate right"},
    ]
    indexed(rows, "whole")
    for row in rows:
        indexed([row], "split")
    for name in "whole", "split":
        found = hkgdb.cohort.search("urate", index=name, model=model, passages=1)
        assert found["passages"][0][0].note_id == "2"


def test_a_request_with_a_stray_accent():
    indexed({"a": "gout", "b": "rash"})
    assert list(scores("gout \u0301")) == ["a"]
