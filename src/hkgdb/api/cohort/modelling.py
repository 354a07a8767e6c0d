"""``hkgdb cohort model``."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hkgdb.cohorts.taxonomy.explanation import explain
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.recommender import save_recommender
from hkgdb.cohorts.taxonomy.score_tables import read_features, read_scores
from hkgdb.core.errors import InputError
from hkgdb.privacy.disclosure import SmallCounts, check_rule
from hkgdb.privacy.topics import withheld_topics
from hkgdb.report.taxonomy import write_explanation
from hkgdb.storage.files import StrPath, owner_only
from hkgdb.storage.home import file_name


@dataclass(frozen=True, eq=False)
class Modelled:
    """``notices`` say what was left out, and why. The folder of ``report`` has every table."""

    name: str
    report: Path
    simulated: bool
    topics: int
    runs: int
    scores: int
    precision: float
    log_likelihood: float
    summary: list[str]
    notices: list[str]
    coefficients: pd.DataFrame
    effects: pd.DataFrame
    validation: pd.DataFrame


def model(
    *,
    scores: StrPath,
    features: StrPath,
    out: StrPath,
    name: str = DEFAULT_NAME,
    simulated: bool = False,
    small_counts: SmallCounts = "drop",
) -> Modelled:
    """Fit B-Pref on runs and features, write a report to ``out``, and store a recommender.

    scores:
        A table with ``topic``, ``bpref``, and ``form``, ``subset``, ``aggregate`` and ``model``
        or those of them that vary.
    features:
        A table with ``topic`` and the six features, each 0 or 1.
    name:
        The recommender's name in the workspace. It replaces any of that name.
    simulated:
        Say in the report and in recommendations that the scores are simulated.
    small_counts:
        ``drop`` from the report the scores of each topic that has 1 to 10 ``relevant`` patients,
        or ``keep`` them, in files that only you can read. The fit uses them either way.
    """
    check_rule(small_counts)
    file_name(name)
    if Path(out).is_file():
        raise InputError.at(out, None, "this is a file. Give a folder for the report.")
    scored = read_scores(scores)
    held = read_features(features, scored["topic"].unique())
    explanation = explain(scored, held, Origin.of(scores, features, simulated=simulated))
    fit = explanation.regression
    withheld = withheld_topics(scored, small_counts, simulated=simulated)
    with owner_only(small_counts == "keep"):
        report = write_explanation(explanation, Path(out), withheld)
    save_recommender(name, explanation.recommender)
    return Modelled(
        name=name,
        report=report,
        simulated=simulated,
        topics=fit.predictor.topics,
        runs=len(fit.predictor.runs),
        scores=len(fit.held_out),
        precision=fit.precision,
        log_likelihood=fit.log_likelihood,
        summary=explanation.summary,
        notices=explanation.recommender.notices,
        **{key: explanation.tables[key] for key in ("coefficients", "effects", "validation")},
    )
