"""From empty sheets to kappa and features. The raters are simulated."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import hkgdb
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.score_tables import read_features
from hkgdb.cohorts.taxonomy.sheets import read_ratings
from tests.cohorts.taxonomy.planted import planted

taxonomy = hkgdb.cohort.taxonomy
OWN = pd.DataFrame({"characteristic": ["a lab", "b"]})


@pytest.fixture
def sheets(tmp_path):
    (tmp_path / "topics.csv").write_text("topic,text\nT00,=gout\nT01,flu\nT02,croup\n")
    return taxonomy.sheets(topics=tmp_path / "topics.csv", out=tmp_path / "sheets")


def test_the_built_in_taxonomy(cli):
    shown = cli("cohort", "taxonomy", "show", "--json")
    table = pd.DataFrame(shown.json)
    assert "model-labelled" in shown.err
    assert len(table) == table["characteristic"].nunique() == 59
    assert table[["category", "definition", "example"]].ne("").all(axis=None)
    assert set(" ".join(table["features"]).split()) == set(FEATURES)


def test_three_raters(cli, sheets, tmp_path):
    answers = (np.random.default_rng(0).random((3, 3, 59)) < 0.2).astype(int)
    answers[:, 0] = 0
    answers[:2, 0, taxonomy.show()["characteristic"] == "lab threshold"] = 1
    answers[2, 0, 0] = 1
    for path, own in zip(sheets, answers, strict=True):
        pd.read_csv(path).assign(applies=own.ravel()).to_csv(path, index=False)
    planted(0, topics=4)[0].query("form == 'A'").to_csv(tmp_path / "scores.csv", index=False)
    out, options = tmp_path / "rated", ("--scores", tmp_path / "scores.csv", "--json")
    rated = cli("cohort", "taxonomy", "agreement", *sheets, "--out", out, *options).json

    expected = [fleiss_kappa(aggregate_raters(answers[:, topic].T)[0]) for topic in range(3)]
    assert [row["kappa"] for row in rated["kappa"]] == approx(expected)
    assert [row["pairs"] for row in rated["counts"]] == np.bincount(answers.sum(0).flat).tolist()
    features = read_features(out / "rated_features.csv", ["T00"])
    assert features.loc[0, list(FEATURES)].tolist() == [0, 0, 0, 1, 1, 0]
    assert "model-labelled" in (out / "agreement.html").read_text()
    assert len(list((out / "figures").iterdir())) == 6


def test_no_sheet_is_overwritten(sheets, tmp_path):
    sheets[1].write_text("a morning's work")
    with pytest.raises(hkgdb.InputError, match="may hold answers"):
        taxonomy.sheets(topics=tmp_path / "topics.csv", out=tmp_path / "sheets")
    assert sheets[1].read_text() == "a morning's work"


def test_a_taxonomy_of_ones_own(tmp_path):
    own, sheet = tmp_path / "own.csv", tmp_path / "all.csv"
    own.write_text('Characteristic,Feature\nlab,"Procedure, additional"\nage,\n')
    sheet.write_text(
        "rater,topic,characteristic,applies\nx,1,Lab,yes\ny,1,lab,Y\nx,1,age,0\ny,1,age,0"
    )
    rated = taxonomy.agreement(sheet, out=tmp_path, taxonomy=own)
    assert rated.kappa["kappa"].tolist() == [1]
    assert rated.features.loc[0].tolist() == ["1", 0, 0, 0, 1, 1, 0]
    assert "model-labelled" not in rated.report.read_text()


@pytest.mark.parametrize(
    ("answers", "expected"), [(["x", "", "", ""], [1, 0]), (["1", "", "0", ""], [1, 0])]
)
def test_blanks_are_no_beside_ticks_and_unrated_otherwise(tmp_path, answers, expected):
    rows = {"topic": list("1122"), "characteristic": ["a lab", "b"] * 2, "applies": answers}
    pd.DataFrame(rows).to_csv(tmp_path / "ann.csv", index=False)
    ratings = read_ratings([tmp_path / "ann.csv"], OWN)
    assert ratings["applies"].tolist() == expected
    assert ratings["topic"].tolist() == (["1", "1"] if "x" in answers else ["1", "2"])


@pytest.mark.parametrize(
    ("rows", "copies", "message"),
    [
        ("1,age,1", 1, "two raters"),
        ("1,age,1", 2, "answers twice"),
        ("1,age,", 1, "no answers"),
        ("1,age,maybe", 1, "line 2: applies must be"),
        ("1,height,1", 1, "line 2: the taxonomy has no such"),
        ("1,age,1\n1,age,0", 1, "line 3: line 2 has other values"),
    ],
)
def test_bad_sheets(tmp_path, rows, copies, message):
    (tmp_path / "ann.csv").write_text(f"topic,characteristic,applies\n{rows}\n")
    with pytest.raises(hkgdb.InputError, match=message):
        taxonomy.agreement([tmp_path / "ann.csv"] * copies, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_raters_who_choose_nothing_that_has_a_feature(tmp_path):
    sheet = tmp_path / "all.csv"
    sheet.write_text("rater,topic,characteristic,applies\nx,1,age,0\ny,1,age,0\n")
    rated = taxonomy.agreement(sheet, out=tmp_path)
    assert rated.kappa["kappa"].isna().all()
    assert rated.features.loc[0].tolist() == ["1", 0, 0, 0, 0, 0, 0]
