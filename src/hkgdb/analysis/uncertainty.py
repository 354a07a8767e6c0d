"""Confidence intervals and p-values for noisy-OR's edges, by profile likelihood.

Refitting a symptom for every value of every edge would take minutes. Instead the records with
the disease, and those without, are each replaced by one binomial sample whose log-likelihood has
the same slope and curvature in the hazard t = -log f. An edge's t is then a difference of two
hazards, and its profile has a closed form. Unlike a standard error, that profile keeps its skew,
so it holds for a handful of co-occurrences and at the boundaries 0 and 1.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri

from hkgdb.analysis.dependence import overlap_effects, patient_effects
from hkgdb.analysis.discoveries import q_values
from hkgdb.core.records import column_counts
from hkgdb.models.estimator import Columns, Floats, Integers, cooccurrences

LEVEL = 0.95
_HALF_A_RECORD = 0.5
_BISECTIONS = 30
_CELLS_PER_BLOCK = 2_000_000


@dataclass(frozen=True)
class _Sample:
    """Binomial counts of records with and without the symptom, one pair per edge."""

    events: Floats
    others: Floats

    def pulled(self, force: Floats) -> tuple[Floats, Floats]:
        """Where the log-likelihood has slope ``force``: the change in hazard, and the loss."""
        odds, best = self.events / (self.others + force), self.events / self.others
        change = np.log1p(odds) - np.log1p(best)
        return change, (self.events + self.others) * change - self.events * np.log(odds / best)


@dataclass(frozen=True)
class _Profile:
    """The likelihood of each edge's hazard, with the symptom's background rate free."""

    hazard: Floats
    exposed: _Sample
    unexposed: _Sample
    inflation: Floats

    def at(self, force: Floats) -> tuple[Floats, Floats]:
        """The hazard, which falls as the Lagrange multiplier ``force`` rises, and its |z|."""
        (own, own_loss), (rest, rest_loss) = (
            self.exposed.pulled(force),
            self.unexposed.pulled(-force),
        )
        statistic = 2 * np.maximum(own_loss + rest_loss, 0) / self.inflation
        return self.hazard + own - rest, np.sqrt(statistic)

    def until(
        self, limit: Floats, reached: Callable[[Floats, Floats], NDArray[np.bool_]]
    ) -> tuple[Floats, Floats]:
        """The first point on the way from no force to ``limit`` at which ``reached`` holds."""
        share, step = np.zeros_like(limit), 0.5
        for _ in range(_BISECTIONS):
            share += step * ~reached(*self.at((share + step) * limit))
            step /= 2
        return self.at(share * limit)


def edge_uncertainty(
    inputs: csr_array,
    symptoms: csr_array,
    importances: Floats,
    leaks: Floats,
    diseases: int,
    patients: Integers | None,
) -> Columns:
    """``ci_low``, ``ci_high``, ``p_value`` and ``q_value`` by disease and symptom.

    ``importances`` is the fit, with a row per input: the diseases, then any covariates. The
    p-value is one-sided, against no effect. Every pair counts as a test, but only edges get an
    interval.
    """
    counts = column_counts(inputs)[:, None]
    hazards = -np.log1p(-np.minimum(importances, 1 - _HALF_A_RECORD / (counts + 1)))
    chance = _fitted_chances(inputs, symptoms, hazards, leaks)
    causes, edges = inputs[:, :diseases], importances[:diseases] > 0
    # A record's score in a present cause's hazard is (symptom / chance) - 1.
    inflation = patient_effects(causes, chance.power(-1), 1, patients)
    inflation *= overlap_effects(inputs)[:diseases, None]
    exposed, unexposed = (
        _Sample(e[edges], o[edges]) for e, o in _equivalent_samples(causes, symptoms, chance)
    )
    profile = _Profile(hazards[:diseases][edges], exposed, unexposed, inflation[edges])
    critical = ndtri((1 + LEVEL) / 2)
    down, up = profile.unexposed.others, -profile.exposed.others
    low, high = (profile.until(limit, lambda _, z: z > critical)[0] for limit in (down, up))
    null_z = profile.until(down, lambda hazard, _: hazard < 0)[1]
    columns = {name: np.full(edges.shape, np.nan) for name in ("ci_low", "ci_high")}
    columns["ci_low"][edges] = -np.expm1(-np.maximum(low, 0))
    columns["ci_high"][edges] = np.maximum(-np.expm1(-high), importances[:diseases][edges])
    p_values = np.ones(edges.shape)
    p_values[edges] = ndtr(-null_z)
    return columns | {"p_value": p_values, "q_value": q_values(p_values)}


def _fitted_chances(
    inputs: csr_array, symptoms: csr_array, hazards: Floats, leaks: Floats
) -> csr_array:
    """The model's probability of each symptom that a record has."""
    rows, columns = symptoms.tocoo().coords
    total = -np.log1p(-np.minimum(leaks, 1 - 1e-9))[columns]
    step = max(1, _CELLS_PER_BLOCK // symptoms.shape[1])
    for first in range(0, inputs.shape[0], step):
        span = slice(*symptoms.indptr[[first, min(first + step, inputs.shape[0])]])
        total[span] += (inputs[first : first + step] @ hazards)[rows[span] - first, columns[span]]
    chances = np.clip(-np.expm1(-total), 1e-12, 1 - 1e-12)
    return csr_array((chances, symptoms.indices, symptoms.indptr), symptoms.shape)


def _equivalent_samples(
    causes: csr_array, symptoms: csr_array, chance: csr_array
) -> list[tuple[Floats, Floats]]:
    """Events and non-events, with and without each disease.

    With o the odds against a symptom that occurred, the slope is the sum of o, and the curvature
    the sum of o + o^2. Equal rows with both sums number (sum of o)^2 / (sum of o^2).
    """
    odds = csr_array((1 / chance.data - 1, chance.indices, chance.indptr), chance.shape)
    by_disease = causes.T.tocsr()
    sums = [((by_disease @ terms).toarray(), terms.sum(axis=0)) for terms in (odds, odds.power(2))]
    (slope, all_slope), (squares, all_squares) = sums
    spared = column_counts(causes)[:, None] - cooccurrences(causes, symptoms)
    rest_spared = symptoms.shape[0] - column_counts(symptoms) - spared
    rest_events = (all_slope - slope) ** 2 / np.maximum(
        all_squares - squares, 1e-9 * all_squares + 1e-300
    )
    return [
        (slope**2 / np.maximum(squares, 1e-300), slope),
        (np.maximum(rest_events, _HALF_A_RECORD), np.maximum(rest_spared, _HALF_A_RECORD)),
    ]
