"""The regression, its intervals and its validation, on simulated scores."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.othermod.betareg import BetaModel

from hkgdb.cohorts.taxonomy.beta import squeezed
from hkgdb.cohorts.taxonomy.design import design_matrix, run_names
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.regression import regress
from hkgdb.cohorts.taxonomy.validation import comparison, held_out_choices, verdict
from hkgdb.core.errors import InputError
from tests.cohorts.taxonomy.planted import EFFECTS, planted

SCORES, TOPICS = planted(0)
FEW = SCORES.query("form != 'C' and model == 'bm25'")


@pytest.fixture(scope="module")
def fit():
    return regress(SCORES, TOPICS)


def test_planted_effects_are_recovered_and_no_others():
    fit = regress(*planted(0, topics=400))
    table = fit.predictor.coefficient_table().set_index("term")
    truth = pd.Series({"intercept": -1, **EFFECTS}).reindex(table.index, fill_value=0)
    assert len(table) == 1 + 7 + 6 + 17 + 42
    assert set(EFFECTS) <= set(table.index)
    assert table["estimate"].to_numpy() == approx(truth.to_numpy(), abs=0.1)
    assert truth.between(table["estimate_low"], table["estimate_high"]).mean() > 0.9
    assert (table.loc[list(EFFECTS), "p_value"] < 1e-4).all()
    assert fit.precision == approx(30, rel=0.1)


def test_it_is_the_papers_formula_as_statsmodels_fits_it(fit):
    rows = SCORES.merge(TOPICS).assign(y=squeezed(SCORES["bpref"].to_numpy()))
    run = "(form + subset + aggregate + model)"
    peer = BetaModel.from_formula(f"y ~ {run} ** 2 + {run} * ({' + '.join(FEATURES)})", rows)
    peer = peer.fit(method="bfgs", maxiter=1000, gtol=1e-7, skip_hessian=True, disp=False)
    predictions = fit.predictor.predictions()
    assert len(predictions.drop_duplicates(list(predictions)[:10])) == len(predictions) == 3072
    assert fit.log_likelihood == approx(peer.llf, abs=1e-4)
    assert predictions["bpref"].to_numpy() == approx(
        np.asarray(peer.predict(predictions)), abs=1e-4
    )


def test_a_held_out_prediction_is_that_of_a_fit_without_the_topic():
    found = regress(FEW, TOPICS)
    rows, own = found.held_out, (found.held_out["topic"] == "T03").to_numpy()
    design, responses = design_matrix(rows, found.predictor.terms), squeezed(rows.bpref.to_numpy())
    peer = BetaModel(responses[~own], design[~own]).fit(gtol=1e-7, maxiter=1000, disp=False)
    assert rows["logit"][own].to_numpy() == approx(design[own] @ peer.params[:-1], abs=1e-4)


def test_standard_errors_are_those_of_topics_not_of_runs():
    scores, features = planted(1, topic_sd=0.7)
    found = regress(scores, features)
    design = design_matrix(found.held_out, found.predictor.terms)
    peer = BetaModel(squeezed(scores["bpref"].to_numpy()), design)
    top = np.append(found.predictor.coefficients, np.log(found.precision))
    bread = np.linalg.inv(-peer.hessian(top))
    meat = pd.DataFrame(peer.score_obs(top)).groupby(scores["topic"]).sum().to_numpy()
    sandwich = np.sqrt(np.diag(bread @ meat.T @ meat @ bread))[:-1]
    table = found.predictor.coefficient_table()
    errors, of_features = table["standard_error"].to_numpy(), table["term"].isin(FEATURES)
    assert (errors / sandwich).min() > 1
    assert (errors / sandwich).max() < 1.5
    assert (errors / np.sqrt(np.diag(bread))[:-1])[of_features].min() > 1.7


def test_an_effect_is_the_difference_between_means_of_the_predictions(fit):
    effects = fit.predictor.effects(TOPICS).set_index(["factor", "form"])
    grid = TOPICS.merge(fit.predictor.predictions())
    either = TOPICS.drop(columns="temporal").merge(fit.predictor.predictions())
    in_b = either.query("form == 'B'").groupby("temporal")["bpref"].mean()
    assert effects.loc[("temporal", "B"), "effect"] == approx(in_b[1] - in_b[0])
    forms = grid.groupby("form")["bpref"].mean()
    assert effects.loc[("form C against A", "all"), "effect"] == approx(forms["C"] - forms["A"])
    assert effects.loc[("temporal", "all"), "effect_high"] < 0


def test_recommending_wins_where_the_best_run_depends_on_the_topic(fit):
    choices = held_out_choices(fit.held_out)
    compared = comparison(choices)
    assert compared["form"].tolist() == ["any", "A", "B", "C"]
    assert "beat the single best run" in verdict(compared)
    free = choices.query("form == 'any'")
    paired = stats.ttest_rel(free["recommended"], free["single_best"]).confidence_interval()
    assert compared.loc[0, ["gain_low", "gain_high"]].tolist() == approx(
        np.mean(paired) + 2 * (paired - np.mean(paired))
    )
    matrix = SCORES.set_index(["topic", run_names(SCORES)])["bpref"].unstack()
    assert free["single_best_run"].tolist() == [matrix.drop(t).mean().idxmax() for t in free.topic]


def test_recommending_does_not_win_on_noise():
    clear = 0
    for seed in range(500, 540):
        scores, features = planted(seed, topics=20, effects={})
        two_runs = scores[scores.index % 48 < 2]
        compared = comparison(held_out_choices(regress(two_runs, features).held_out))
        clear += "did not clearly differ" not in verdict(compared)
    assert clear <= 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"condition": 1}, "condition is left out: it never varies: every topic has it"),
        ({"additional": 0}, "additional is left out: it never varies: no topic has it"),
        ({"additional": TOPICS.procedure}, "additional is left out: it copies procedure"),
        ({"condition": 1 - TOPICS.text}, "condition is left out: it is the opposite of text"),
        (
            {
                "text": TOPICS.text * (1 - TOPICS.temporal),
                "medication": TOPICS.text | TOPICS.temporal,
            },
            "medication is left out: it follows from temporal, text",
        ),
        ({"additional": (TOPICS.topic == "T05") * 1}, "rest on topic T05 alone"),
        ({"additional": TOPICS.procedure ^ (TOPICS.topic == "T09")}, "rest on topic T09 alone"),
    ],
)
def test_a_feature_that_cannot_have_an_effect_of_its_own(changes, message):
    found = regress(FEW, TOPICS.assign(**changes).astype(dict.fromkeys(FEATURES, int)))
    (notice,) = found.notices
    assert message in notice
    assert len(found.predictor.predictions().dropna()) == 8 * 64


def test_parameters_that_never_matter_do_not_count_scores_again():
    real = SCORES.query("subset == 'all' and aggregate == 'max'").drop(
        columns=["subset", "aggregate"]
    )
    copied, alone = regress(SCORES.drop(columns="bpref").merge(real), TOPICS), regress(real, TOPICS)
    assert [notice.split()[2] for notice in copied.notices] == ["subset", "aggregate"]
    assert copied.log_likelihood == approx(alone.log_likelihood)
    assert [len(f.predictor.predictions()) for f in (copied, alone)] == [3072, 768]


def test_topics_may_lack_runs():
    lacking = TOPICS["topic"][TOPICS["additional"] == 1][1:]
    found = regress(FEW[(FEW["form"] == "A") | ~FEW["topic"].isin(lacking)], TOPICS)
    assert found.notices == [
        "Too few scores bear on these terms, so they are left out: form=B:additional."
    ]
    assert comparison(held_out_choices(found.held_out)).notna().all(axis=None)


def test_scores_of_exactly_0_and_1():
    found = regress(FEW.assign(bpref=(FEW["bpref"] > 0.3) * 1.0), TOPICS)
    assert found.predictor.predictions()["bpref"].between(0, 1, inclusive="neither").all()


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (FEW.assign(bpref=0.0), "Every B-Pref is 0"),
        (FEW[:16], "cover 2 topics"),
        (FEW.assign(bpref=np.where(FEW["form"] == "A", 0.2, 0.4)), "does not converge"),
    ],
)
def test_scores_that_cannot_be_fitted(scores, message):
    with pytest.raises(InputError, match=message):
        regress(scores, TOPICS)
