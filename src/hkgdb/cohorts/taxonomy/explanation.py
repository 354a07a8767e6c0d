"""Everything that the regression says about a table of scores, in tables and in sentences."""

from dataclasses import dataclass
from itertools import compress

import pandas as pd
from scipy.special import expit

from hkgdb.cohorts.taxonomy.coverage import comparable, levelled
from hkgdb.cohorts.taxonomy.design import run_names
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.glossary import factor_in_words, run_in_words
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.recommender import Recommender, best_first
from hkgdb.cohorts.taxonomy.regression import Regression, regress
from hkgdb.cohorts.taxonomy.validation import comparison, held_out_choices, verdict

_KINDS = {"feature": "Features of a topic", "parameter": "Choices of a run"}


@dataclass(frozen=True, eq=False)
class Explanation:
    """``words`` spell out each run's name."""

    regression: Regression
    recommender: Recommender
    tables: dict[str, pd.DataFrame]
    summary: list[str]
    words: dict[str, str]


def explain(scores: pd.DataFrame, features: pd.DataFrame, origin: Origin) -> Explanation:
    scores, notices = comparable(scores)
    features = features[features["topic"].isin(scores["topic"])]
    regression = regress(scores, features)
    predictor, choices = regression.predictor, held_out_choices(regression.held_out)
    recommender = Recommender(predictor, comparison(choices), notices + regression.notices, origin)
    tables = {
        "predictions": (predictions := predictor.predictions()),
        "coefficients": predictor.coefficient_table(),
        "effects": predictor.effects(features),
        "runs": _runs(regression.held_out),
        "recommendations": _recommendations(predictions, features),
        "validation": recommender.validation,
        "held_out": choices,
    }
    runs = predictor.runs
    words = dict(zip(run_names(runs), map(run_in_words, runs.to_dict("records")), strict=True))
    return Explanation(regression, recommender, tables, _summary(tables, words), words)


def _runs(held_out: pd.DataFrame) -> pd.DataFrame:
    """Each run's mean as over all topics, and the predicted one, which shows the model's fit."""
    rows = held_out.assign(
        bpref=levelled(held_out), predicted=expit(held_out["logit"]), zero=held_out["bpref"] == 0
    )
    runs = rows.groupby(run_names(rows), sort=False).agg(
        topics=("bpref", "size"),
        bpref=("bpref", "mean"),
        predicted=("predicted", "mean"),
        share_of_zeros=("zero", "mean"),
    )
    return runs.sort_values("bpref", ascending=False, kind="stable").reset_index()


def _recommendations(predictions: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """The best run for each combination of features that a topic has."""
    kinds = features[list(FEATURES)].value_counts().reset_index(name="topics")
    best = kinds.merge(best_first(predictions).drop_duplicates(FEATURES), on=FEATURES)
    best["features"] = [
        ", ".join(compress(FEATURES, held)) or "none" for held in best[list(FEATURES)].to_numpy()
    ]
    return best[["features", "topics", "run", "bpref", "bpref_low", "bpref_high"]]


def _summary(tables: dict[str, pd.DataFrame], words: dict[str, str]) -> list[str]:
    best, overall = tables["runs"].iloc[0], tables["effects"].query("form == 'all'")
    sentences = [
        f"The best single run is {best['run']} ({words[best['run']]}), with an observed "
        f"mean B-Pref of {best['bpref']:.3f}."
    ]
    for kind, rows in overall.groupby("kind"):
        clear = rows[rows["effect_low"] * rows["effect_high"] > 0]
        moves = "; ".join(
            f"{factor_in_words(row.factor)} {row.effect:+.3f}" for row in clear.itertuples()
        )
        sentences.append(
            f"{_KINDS[kind]} that move the predicted B-Pref, with a 95% interval clear of 0: "
            f"{moves or 'none'}."
        )
    return [*sentences, verdict(tables["validation"])]
