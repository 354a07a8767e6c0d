"""Confidence intervals and p-values for noisy-OR's edges, by profile likelihood.

Refitting a symptom for every value of every edge would take minutes. Instead the records with
the disease, and those without, are each replaced by one binomial sample whose log-likelihood has
the same slope and curvature in the hazard t = -log f. An edge's t is then a difference of two
hazards, and its profile has a closed form.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hkgdb.analysis.adjustment import Fit
from hkgdb.analysis.dependence import Histories, PairSums, overlap_effects
from hkgdb.analysis.discoveries import q_values
from hkgdb.analysis.profile_likelihood import HALF_A_RECORD, Profile, Sample
from hkgdb.analysis.single_diseases import SingleDiseases
from hkgdb.compute.kernels import kernel
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.arrays import Floats, Integers
from hkgdb.models.absence import weighed
from hkgdb.models.counting import Pairs, Rows, mapped, pairs_of, rows_of, values_at
from hkgdb.models.estimator import Columns


class _Symptoms(NamedTuple):
    """A task: some symptoms, each with a row of its records and a row of its fit."""

    mentions: csr_array
    exclusions: csr_array
    importances: csr_array
    leaks: Floats


def edge_uncertainty(fit: Fit, symptoms: csr_array, histories: Histories) -> tuple[Pairs, Columns]:
    """The fit's edges, and ``ci_low``, ``ci_high``, ``p_value`` and ``q_value`` for each.

    The p-value is one-sided, against no effect. Every pair counts as a test.
    """
    diseases, silence = len(histories.records), fit.absences.silence
    single = SingleDiseases.among(fit.inputs, diseases, silence)
    overlaps = np.ones(diseases) if single else overlap_effects(fit.together, symptoms.shape[0])
    work = _Intervals(fit.inputs, fit.together.diagonal(), overlaps, histories, silence, single)
    importances, exclusions = fit.importances.T.tocsr(), fit.absences.excluded.T.tocsr()
    tasks = (
        _Symptoms(mentions, exclusions[block], importances[block], fit.leaks[block])
        for block, mentions in histories.blocks_of(symptoms)
    )
    low, high, p_values = np.hstack(list(spread_tasks(work, tasks)))
    adjusted = q_values(p_values, diseases * symptoms.shape[1])
    columns = {"ci_low": low, "ci_high": high, "p_value": p_values, "q_value": adjusted}
    return pairs_of(importances[:, :diseases])[::-1], columns


@dataclass(frozen=True, eq=False)
class _Intervals:
    """What all tasks share. ``counts`` are the records of each input."""

    inputs: csr_array
    counts: Integers
    overlaps: Floats
    histories: Histories
    silence: float
    single: SingleDiseases | None

    def __call__(self, task: _Symptoms) -> Floats:
        """The lower bound, upper bound and p-value of each of the task's edges."""
        diseases = len(self.histories.records)
        ceilings = 1 - HALF_A_RECORD / (self.counts[task.importances.indices] + 1)
        hazards = mapped(lambda chance: -np.log1p(-np.minimum(chance, ceilings)), task.importances)
        edges, importances = hazards[:, :diseases], task.importances[:, :diseases].data
        # A record's score in a present cause's hazard is (symptom / chance) - 1.
        inverse_chances = 1 / _fitted_chances(self.inputs, task, hazards)
        sums = self.histories.sums(task.mentions, inverse_chances, 1, edges)
        inflation = sums.design_effect * self.overlaps[edges.indices]
        if self.single:
            low, high, p_values = self.single.bounds_and_p_values(
                task.mentions, task.exclusions, hazards, inflation
            )
        else:
            samples = self._equivalent_samples(task, edges, sums, inverse_chances - 1)
            low, high, p_values = Profile(edges.data, *samples, inflation).bounds_and_p_values()
        return np.array([np.minimum(low, importances), np.maximum(high, importances), p_values])

    def _equivalent_samples(
        self, task: _Symptoms, edges: csr_array, sums: PairSums, odds: Floats
    ) -> tuple[Sample, Sample]:
        """Events and non-events, with and without each edge's disease.

        With o the odds against a symptom that occurred, the slope is the sum of o, and the
        curvature the sum of o + o^2. Equal rows with both sums number (sum of o)^2 / (sum of o^2).
        """
        symptoms, diseases = pairs = pairs_of(edges)
        having, owners = np.diff(task.mentions.indptr), pairs_of(task.mentions)[0]
        slope, squares = (np.bincount(owners, o, len(having))[symptoms] for o in (odds, odds**2))
        spared = self.histories.records[diseases] - sums.both
        rest_spared = task.mentions.shape[1] - having[symptoms] - spared
        excluded = values_at(task.exclusions.astype(np.int32) @ self.inputs, pairs)
        rest_excluded = np.diff(task.exclusions.indptr)[symptoms] - excluded
        rest_squares = np.maximum(squares - sums.squares, 1e-9 * squares + 1e-300)
        rest = (
            (slope - sums.terms) ** 2 / rest_squares,
            weighed(rest_spared, rest_excluded, self.silence),
        )
        own = Sample(sums.terms**2 / np.maximum(sums.squares, 1e-300), sums.terms)
        return own, Sample(*np.maximum(rest, HALF_A_RECORD))


def _fitted_chances(inputs: csr_array, task: _Symptoms, hazards: csr_array) -> Floats:
    """The model's probability of each mention."""
    leaks = -np.log1p(-np.minimum(task.leaks, 1 - 1e-9))
    totals = np.repeat(leaks, np.diff(task.mentions.indptr))
    rows = rows_of(inputs), rows_of(task.mentions), rows_of(hazards)
    _add_hazards(*rows, hazards.data, np.zeros(hazards.shape[1]), totals)
    return np.clip(-np.expm1(-totals), 1e-12, 1 - 1e-12)


@kernel
def _add_hazards(
    rows: Rows, mentions: Rows, edges: Rows, hazards: Floats, by_input: Floats, totals: Floats
) -> None:
    (starts, inputs), (symptom_starts, records), (cause_starts, causes) = rows, mentions, edges
    for symptom in range(len(symptom_starts) - 1):
        for cause in range(cause_starts[symptom], cause_starts[symptom + 1]):
            by_input[causes[cause]] = hazards[cause]
        for mention in range(symptom_starts[symptom], symptom_starts[symptom + 1]):
            record, total = records[mention], totals[mention]
            for entry in range(starts[record], starts[record + 1]):
                total += by_input[inputs[entry]]
            totals[mention] = total
        for cause in range(cause_starts[symptom], cause_starts[symptom + 1]):
            by_input[causes[cause]] = 0
