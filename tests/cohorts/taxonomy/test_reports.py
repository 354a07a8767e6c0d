"""The two reports, as a reader meets them."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx

import hkgdb
from hkgdb.cohorts.taxonomy.explanation import explain
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.report.taxonomy_figures import paired_heatmaps, score_matrix
from tests.cohorts.taxonomy.planted import planted
from tests.screens import picture, poor_contrast, scrolls_sideways, window

SCORES, TOPICS = planted(0, topics=20, topic_sd=1.0)
EASIEST = SCORES.groupby("topic")["bpref"].mean().sort_values().index[::-1]


def with_form_b_on(topics):
    """Form B is the worst of the three, but its runs get only the easiest topics."""
    scores = SCORES[(SCORES["form"] != "B") | SCORES["topic"].isin(EASIEST[:topics])]
    return explain(scores, TOPICS, Origin((), simulated=True))


def test_runs_on_two_easy_topics_are_not_compared():
    explanation = with_form_b_on(2)
    for table in "runs", "recommendations":
        assert not explanation.tables[table]["run"].str.startswith("B").any()
    assert (
        "too few topics to be compared, and are left out: B." in explanation.recommender.notices[0]
    )


def test_runs_on_the_easier_half_get_their_mean_for_all_topics():
    tables = with_form_b_on(10).tables
    runs = tables["runs"][tables["runs"]["run"].str.startswith("B")]
    own = SCORES.query("form == 'B'").set_index("topic")["bpref"]
    assert own[EASIEST[:10]].mean() > own.mean() + 0.1
    assert runs["bpref"].mean() == approx(own.mean(), abs=0.04)
    assert (
        not tables["held_out"].query("form == 'any'")["single_best_run"].str.startswith("B").any()
    )


def test_the_models_report_explains_itself_on_a_phone(chromium, tmp_path):
    SCORES.to_csv(tmp_path / "s.csv")
    TOPICS.to_csv(tmp_path / "f.csv")
    files = {"scores": tmp_path / "s.csv", "features": tmp_path / "f.csv"}
    fit = hkgdb.cohort.model(**files, out=tmp_path, simulated=True)
    predictions = pd.read_csv(tmp_path / "predictions.csv")
    assert list(predictions)[:11] == ["form", "subset", "aggregate", "model", *FEATURES, "bpref"]
    assert len(predictions) == 48 * 64
    with window(chromium, 375, 700) as page:
        page.goto(fit.report.as_uri())
        for summary in page.locator("summary").all():
            summary.click()
        assert not scrolls_sideways(page)
        clipped = "all => all.filter(cell => cell.getBoundingClientRect().right > 375).length"
        assert page.locator("td").evaluate_all(clipped) == 0
        # A heatmap's labels are 6.5 points on 8.5 inches.
        assert page.locator(".scroll > img").first.bounding_box()["width"] * 6.5 / 612 > 10
        text = page.inner_text("main")
        for explained in (
            "B-Pref scores a run",
            "B (an example case)",
            "notes (notes only)",
            "(simulated)",
        ):
            assert explained in text
        assert re.search(r"best single run is C\.\S+ \(detailed criteria, ", text)
        assert "0.000" not in page.locator("[data-label='p value']").all_inner_texts()
        assert page.locator("[data-label='predicted B-Pref']").count() > 48
        assert page.locator("[data-label='bpref']").count() == 0
        assert poor_contrast(page) == []
        picture(page, "taxonomy-phone", full_page=True)


def test_every_rated_topic_is_in_the_heatmap():
    counts = TOPICS[["topic"]].assign(characteristic="gout", chosen=1, raters=2)
    figure = Figure()
    paired_heatmaps(score_matrix(SCORES[SCORES["topic"] >= "T15"]), counts, figure)
    _, scores, choices = figure.axes[:3]
    names = [label.get_text() for label in choices.get_xticklabels()]
    assert sorted(names) == TOPICS["topic"].tolist()
    assert choices.get_xlim() == (-0.5, 19.5)
    unscored = np.ma.getmaskarray(scores.images[0].get_array()).all(axis=0)
    assert unscored.tolist() == [name < "T15" for name in names]


@pytest.mark.parametrize("answers", [[0, 0], [1, 0]])
def test_raters_who_all_agree_get_a_plain_sentence(cli, tmp_path, answers):
    (tmp_path / "own.csv").write_text("characteristic,features\ndrug,medication\nlab,procedure\n")
    sheet = pd.DataFrame({"topic": "T1", "characteristic": ["drug", "lab"], "applies": answers})
    pd.concat(sheet.assign(rater=name) for name in "ab").to_csv(tmp_path / "sheet.csv", index=False)
    options = "--taxonomy", tmp_path / "own.csv", "--out", tmp_path / "out"
    told = cli("cohort", "taxonomy", "agreement", tmp_path / "sheet.csv", *options).out
    for text in told, (tmp_path / "out" / "agreement.html").read_text():
        assert "The raters agree on every answer." in text
