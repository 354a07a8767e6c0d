"""``hkgdb cohort recommend``, and the choice that ``search --auto`` makes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from hkgdb.api.cohort.taxonomy.tagging import tag
from hkgdb.cohorts.ranking.choices import AGGREGATES, ENHANCED, MODELS, SUBSETS
from hkgdb.cohorts.taxonomy.design import parameters_of
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME, FEATURES
from hkgdb.cohorts.taxonomy.recommender import Recommender, get_recommender
from hkgdb.cohorts.taxonomy.score_tables import YES_OR_NO, standard_levels
from hkgdb.cohorts.taxonomy.tagger import likely_form
from hkgdb.cohorts.taxonomy.validation import ANY_FORM, verdict
from hkgdb.core.errors import InputError, listing

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Recommendation:
    """``bpref`` is the run's predicted mean on topics with these features, with a 95% interval.

    ``by_form`` has the best run of each form. ``validation`` says how such choices have done.
    """

    run: str
    parameters: dict[str, str]
    bpref: float
    bpref_low: float
    bpref_high: float
    features: dict[str, int]
    words: dict[str, list[str]]
    by_form: pd.DataFrame
    validation: str
    notices: list[str]
    simulated: bool


def recommend(
    topic: str,
    *,
    form: str | None = None,
    feature: Mapping[str, int | str] | None = None,
    recommender: str = DEFAULT_NAME,
) -> Recommendation:
    """The run to use for a topic, given as text.

    form:
        Choose only among the runs of this form. By default the form is part of the advice.
    feature:
        Your own values for features, in place of the tagger's, such as ``{"temporal": 1}``.
    recommender:
        The ``name`` that was given to ``model``.
    """
    fixed = {} if form is None else {"form": form}
    return _recommend(topic, fixed, feature or {}, get_recommender(recommender))


def automatic_run(
    text: str, form: str | None, recommender: str | None, fixed: Mapping[str, str]
) -> dict[str, str]:
    """The recommended parameters for a request as it is written, among runs with those fixed."""
    stored = get_recommender(recommender or DEFAULT_NAME)
    runs = stored.predictor.runs
    if form is None:
        forms = list(runs["form"].unique()) if "form" in runs else []
        form = forms[0] if len(forms) == 1 else likely_form(text)
    advice = _recommend(text, {**fixed, "form": form}, {}, stored)
    for name, offered in {"subset": SUBSETS, "aggregate": AGGREGATES, "model": MODELS}.items():
        if advice.parameters.get(name) not in (None, *offered):
            raise InputError(
                f"The recommended run is {advice.run}, and search has no such {name}. Run it with "
                f"your own tool, or fit 'hkgdb cohort model' on runs of 'hkgdb cohort grid'."
            )
    log.info(
        "Using the run %s for the features: %s. Predicted B-Pref %.3f (%.3f to %.3f)%s.",
        advice.run,
        listing(name for name in FEATURES if advice.features[name]) or "none",
        advice.bpref,
        advice.bpref_low,
        advice.bpref_high,
        ", from simulated scores" if advice.simulated else "",
    )
    if "model" in runs and ENHANCED not in set(runs["model"]):
        log.info("The default model was not among those scored: 'cohort grid --enhanced' adds it.")
    return advice.parameters


def _recommend(
    text: str, fixed: Mapping[str, str], given: Mapping[str, int | str], stored: Recommender
) -> Recommendation:
    own = _own_features(given)
    tagged = tag(text).iloc[0]
    features = {feature: int(tagged[feature]) for feature in FEATURES} | own
    levels = {key: _as_scored(key, level, stored.predictor.runs) for key, level in fixed.items()}
    runs = stored.ranked(features, levels)
    best = runs.iloc[0]
    return Recommendation(
        run=best["run"],
        parameters=best[parameters_of(runs)].to_dict(),
        **{key: float(best[key]) for key in ("bpref", "bpref_low", "bpref_high")},
        features=features,
        words={
            feature: tagged[f"{feature}_words"].split("; ")
            for feature in FEATURES
            if tagged[feature] and feature not in own
        },
        by_form=runs.drop_duplicates("form", ignore_index=True) if "form" in runs else runs[:1],
        validation=verdict(stored.validation, levels.get("form", ANY_FORM)),
        notices=stored.notices,
        simulated=stored.origin.simulated,
    )


def _as_scored(parameter: str, level: str, runs: pd.DataFrame) -> str:
    spellings = pd.Series([*runs.get(parameter, ()), level])
    return str(standard_levels(parameter, spellings).iloc[-1])


def _own_features(given: Mapping[str, int | str]) -> dict[str, int]:
    spelt = {name.strip().lower(): str(value).strip().lower() for name, value in given.items()}
    for name, value in spelt.items():
        if name not in FEATURES or value not in YES_OR_NO:
            raise InputError(
                f"--feature is '{name}={value}'. Give NAME=1 or NAME=0, for one of: "
                f"{listing(FEATURES)}."
            )
    return {name: YES_OR_NO[value] for name, value in spelt.items()}
