"""B-Pref on the run's parameters and the topic's features, refitted without each topic in turn.

The runs of a topic rise and fall together, so they are not independent evidence. The refits give
the cluster jackknife's covariance, which stays honest when few topics have a feature, where the
usual sandwich is too narrow.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from hkgdb.cohorts.taxonomy.beta import Sample, fit_beta, squeezed, statistics
from hkgdb.cohorts.taxonomy.design import (
    Term,
    all_terms,
    design_matrix,
    estimable,
    idle_parameters,
    parameters_of,
    runs_of,
    term_name,
    unusable_features,
)
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.prediction import Predictor
from hkgdb.core.arrays import Floats
from hkgdb.core.errors import InputError, listing
from hkgdb.core.progress import progress

FEWEST_TOPICS = 3


@dataclass(frozen=True, eq=False)
class Regression:
    """``held_out`` has each score beside its ``logit`` in the fit that did not see its topic."""

    predictor: Predictor
    precision: float
    log_likelihood: float
    observations: int
    held_out: pd.DataFrame
    notices: list[str]


def regress(scores: pd.DataFrame, features: pd.DataFrame) -> Regression:
    """``features`` must have a row for each topic of ``scores``, and no other."""
    _check(scores)
    idle, unusable = idle_parameters(scores), unusable_features(features)
    active = [name for name in parameters_of(scores) if name not in idle]
    usable = [name for name in FEATURES if name not in unusable]
    everything = scores.merge(features, on="topic")
    rows = everything.drop_duplicates(["topic", *active], ignore_index=True)
    runs = runs_of(scores)
    wanted = all_terms(runs[active], usable)
    with threadpool_limits(1):  # On matrices this small, BLAS threads only wait for each other.
        terms, fit, log_likelihood, refits = _fit(rows, [*active, *usable], wanted)
    shifts = (refits.to_numpy() - fit)[:, :-1]
    covariance = shifts.T @ shifts * (len(refits) - 1) / len(refits)
    own_refits = refits.loc[everything["topic"]].to_numpy()[:, :-1]
    notices = [
        *(f"The feature {name} is left out: {reason}." for name, reason in unusable.items()),
        *(f"The parameter {name} is left out: it never changes a score." for name in idle),
    ]
    if lost := [term_name(term) for term in wanted if term not in terms]:
        notices.append(
            f"Too few scores bear on these terms, so they are left out: {listing(lost)}."
        )
    return Regression(
        predictor=Predictor(runs, terms, fit[:-1], covariance, len(refits)),
        precision=float(np.exp(fit[-1])),
        log_likelihood=log_likelihood,
        observations=len(rows),
        held_out=everything.assign(logit=(design_matrix(everything, terms) * own_refits).sum(1)),
        notices=notices,
    )


def _check(scores: pd.DataFrame) -> None:
    if (topics := scores["topic"].nunique()) < FEWEST_TOPICS:
        raise InputError(f"The scores cover {topics} topics. Give at least {FEWEST_TOPICS}.")
    if scores["bpref"].nunique() == 1:
        raise InputError(
            f"Every B-Pref is {scores['bpref'].iloc[0]:g}, so there is nothing to explain. "
            "Check that the judgements name the patients of the runs."
        )


def _fit(
    rows: pd.DataFrame, columns: list[str], wanted: list[Term]
) -> tuple[list[Term], Floats, float, pd.DataFrame]:
    """The estimable terms, their fit and its log-likelihood, and a refit for each topic."""
    cells = rows.assign(_all=0).groupby(["_all", *columns], sort=False).ngroup().to_numpy()
    design = design_matrix(rows.iloc[np.unique(cells, return_index=True)[1]], wanted)
    own = statistics(squeezed(rows["bpref"].to_numpy()))
    sums = np.column_stack([np.bincount(cells, column) for column in own.T]).astype(float)
    topics = rows.groupby("topic", sort=False).indices
    kept = estimable(design, sums[:, 0], (cells[places] for places in topics.values()))
    sample = Sample(design[:, kept], np.ones((len(design), 1)), sums)
    fit = fit_beta(sample)

    def without(places: np.ndarray) -> Floats:
        rest = sums.copy()
        rest[cells[places]] -= own[places]
        advance(1)
        return fit_beta(sample._replace(sums=rest), fit.parameters).parameters

    with progress("Leaving out each topic", len(topics)) as advance:
        refits = pd.DataFrame(map(without, topics.values()), list(topics))
    return [wanted[column] for column in kept], fit.parameters, fit.log_likelihood, refits
