"""``model``, ``recommend`` and ``search --auto``, on simulated scores."""

import pandas as pd
import pytest
from pytest import approx

import hkgdb
from hkgdb.cohorts.taxonomy.explanation import explain
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.recommender import save_recommender
from hkgdb.cohorts.taxonomy.score_tables import read_features, read_scores
from hkgdb.storage import bundle
from tests.cohorts.indexes import indexed
from tests.cohorts.taxonomy.planted import planted

SCORES, TOPICS = planted(0)


@pytest.fixture(scope="module")
def explained():
    return explain(SCORES, TOPICS, Origin((), simulated=True))


@pytest.fixture
def stored(explained):
    save_recommender("default", explained.recommender)


def test_ones_own_table_with_one_parameter(cli, tmp_path):
    own = SCORES.query("form == 'A' and subset == 'all' and aggregate == 'max'")
    own = own[["topic", "model", "bpref"]].replace("tfidf", "<b>$mine$")
    own.to_csv(tmp_path / "s.csv", index=False)
    TOPICS.assign(condition=1).to_csv(tmp_path / "f.csv", index=False)
    files = "--scores", tmp_path / "s.csv", "--features", tmp_path / "f.csv"
    assert "condition is left out" in cli("cohort", "model", *files, "--out", tmp_path).out
    assert "&lt;b&gt;$mine$" in (tmp_path / "report.html").read_text()
    predictions = pd.read_csv(tmp_path / "predictions.csv")
    assert list(predictions) == ["model", *FEATURES, "bpref", "bpref_low", "bpref_high"]
    advice = cli("cohort", "recommend", "gout", "--json").json
    assert advice["run"] == "<b>$mine$"
    assert advice["bpref"] == approx(
        predictions[predictions.iloc[:, 1:6].sum(axis=1) == 0].bpref.max()
    )


def test_the_run_follows_the_topic(cli, stored):
    coded, told = (cli("cohort", "recommend", t, "--json").json for t in ("gout", "night sweats"))
    assert [coded["parameters"][key] for key in ("form", "subset", "model")] == [
        "C",
        "all",
        "tfidf",
    ]
    assert (told["parameters"]["subset"], told["words"]) == ("notes", {"text": ["night sweats"]})
    assert coded["bpref_low"] < coded["bpref"] < coded["bpref_high"]
    assert coded["bpref"] == approx(0.574, abs=0.04)  # expit(-1 + 0.3 + 0.6 + 0.4)
    corrected = cli("cohort", "recommend", "gout", "--feature", "Text=1", "--form", "b").out
    assert corrected.startswith("Use B.notes.")
    assert "(simulated)" in corrected


def test_search_applies_the_recommendation(cli, stored, tmp_path):
    (tmp_path / "d.csv").write_text(
        "note_id,patient_id,type,text\n1,p,note,gout; night sweats\n2,q,lab,gout; night sweats"
    )
    hkgdb.cohort.index(tmp_path / "d.csv", index="i")
    for text, patients in (("gout", 2), ("night sweats", 1)):
        run = hkgdb.cohort.recommend(text, form="A").parameters
        found = hkgdb.cohort.search(text, index="i", auto=True)
        assert len(found) == patients
        del run["form"]
        assert found.equals(hkgdb.cohort.search(text, index="i", **run))
    told = cli(
        "cohort", "search", "A 50-year-old man, gout", "--index", "i", "--auto", "--model", "dfr"
    )
    assert "Using the run B.all.sum.dfr" in told.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gout", "--recommender", "other"], "Fit one with 'hkgdb cohort model'"),
        (["gout", "--form", "D"], "one of: A, B, C"),
        (["gout", "--feature", "temporal"], "Give NAME=1 or NAME=0"),
        ([" "], "Give a topic"),
    ],
)
def test_bad_requests(cli, stored, arguments, message):
    outcome = cli("cohort", "recommend", *arguments)
    assert outcome.code == 1
    assert message in outcome.err


def test_a_later_format_is_refused(explained, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(bundle, "FORMAT_VERSION", 2)
        save_recommender("default", explained.recommender)
    with pytest.raises(hkgdb.StoreError, match="format version 2"):
        hkgdb.cohort.recommend("gout")


def test_scores_as_people_and_cohort_score_save_them(tmp_path):
    (tmp_path / "s.csv").write_text(
        "Topic;Form;Model;B-Pref;relevant\n007;a;LM-Dirichlet.;0,25;3\n007;;;0,9;3\n"
        "008;a;bm25;0;0\n009;a;bm25;;1\n"
    )
    assert read_scores(tmp_path / "s.csv").to_numpy().tolist() == [
        ["007", "A", "lm_dirichlet", 0.25, 3]
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topic,model,bpref\n1,a,16.7", "line 2: bpref is not from 0 to 1"),
        ("topic,model,bpref\n1,a,0.1\n1,a,0.2", "line 3: line 2 has other values"),
        ("topic,bpref\n1,0.1", "no column says which run"),
        ("topic,model,bpref\n" + "".join(f"1,m{n},0\n" for n in range(13)), "13 values of model"),
    ],
)
def test_bad_scores(tmp_path, text, message):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(hkgdb.InputError, match=message):
        read_scores(tmp_path / "s.csv")


def test_features_as_a_statistics_program_saves_them(tmp_path):
    floats = TOPICS.astype(dict.fromkeys(FEATURES, float))
    floats.to_csv(tmp_path / "f.csv", index=False, sep=";", decimal=",", float_format="%.2E")
    assert read_features(tmp_path / "f.csv", TOPICS["topic"]).equals(TOPICS)


def test_bad_features(tmp_path):
    TOPICS.to_csv(tmp_path / "f.csv", index=False)
    with pytest.raises(hkgdb.InputError, match="no row for the topics T99"):
        read_features(tmp_path / "f.csv", ["T00", "T99"])
    TOPICS.assign(text=2).to_csv(tmp_path / "f.csv", index=False)
    with pytest.raises(hkgdb.InputError, match="line 2: text must be one of"):
        read_features(tmp_path / "f.csv", ["T00"])


def test_one_run_on_three_topics_that_are_all_alike(tmp_path):
    (tmp_path / "s.csv").write_text("topic,form,bpref\nT00,A,0\nT01,A,0.2\nT02,A,0.5\n")
    TOPICS.assign(**dict.fromkeys(FEATURES, 0)).to_csv(tmp_path / "f.csv", index=False)
    fit = hkgdb.cohort.model(scores=tmp_path / "s.csv", features=tmp_path / "f.csv", out=tmp_path)
    assert (len(fit.notices), fit.coefficients["term"].tolist()) == (6, ["intercept"])
    assert hkgdb.cohort.recommend("gout").run == "A"


def test_ones_own_levels_keep_their_spelling(cli, tmp_path):
    own = SCORES.query("form != 'C' and subset == 'all' and aggregate == 'max' and model == 'dfr'")
    own.replace({"A": "short", "B": "Long case", "dfr": "SPLADE"}).to_csv(tmp_path / "s.csv")
    TOPICS.to_csv(tmp_path / "f.csv")
    hkgdb.cohort.model(scores=tmp_path / "s.csv", features=tmp_path / "f.csv", out=tmp_path)
    assert set(pd.read_csv(tmp_path / "predictions.csv")["form"]) == {"short", "Long case"}
    assert hkgdb.cohort.recommend("gout", form="long-CASE").run == "Long case.all.max.SPLADE"
    indexed({"a": "gout"})
    refused = cli("cohort", "search", "gout", "--index", "i", "--auto", "--form", "short")
    assert "search has no such model" in refused.err
