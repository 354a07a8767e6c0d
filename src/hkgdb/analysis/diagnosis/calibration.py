"""From the network's evidence to probabilities that match the records.

The network takes diseases to be independent and knows neither age nor sex. So each disease gets
a small logistic regression on its evidence, the number of symptoms, age bracket and sex.
"""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit

from hkgdb.analysis.diagnosis.network import Network
from hkgdb.core.records import Records
from hkgdb.models.demographics import AGE_BRACKETS, indicators
from hkgdb.models.estimator import Floats, Integers
from hkgdb.models.patterns import identical_rows

TERMS = ("evidence", "intercept", "symptoms", *AGE_BRACKETS, "female", "male")

_MAX_MENTIONS = 400_000
_MAX_CELLS = 20_000_000
_PER_CLASS = 2_000


def cases(records: Records) -> Integers:
    """The records that have both a symptom and a disease: those with something to diagnose."""
    sizes = np.diff(records.diseases.indptr), np.diff(records.symptoms.indptr)
    return np.flatnonzero(np.minimum(*sizes))


def calibrate(network: Network, records: Records, seed: int = 0) -> pd.DataFrame:
    """A row of ``TERMS`` per disease, fitted on the cases, or on a sample of very many."""
    random = np.random.default_rng(seed)
    rows = random.permutation(cases(records))
    mentions = np.cumsum(np.diff(records.symptoms.indptr)[rows])
    sample = records.take(rows[mentions <= _MAX_MENTIONS][: _MAX_CELLS // len(network.diseases)])
    pattern = identical_rows(sample.symptoms)
    evidence = network.evidence(sample.symptoms[np.unique(pattern, return_index=True)[1]])
    context, labels = _context(sample.symptoms, sample.details), sample.diseases.T.toarray()
    weights = [
        _fit(
            evidence[pattern, disease],
            context,
            labels[disease],
            network.prior_odds[disease],
            random,
        )
        for disease in range(len(labels))
    ]
    return pd.DataFrame(weights, columns=TERMS)


def log_odds(
    calibration: pd.DataFrame, evidence: Floats, symptoms: csr_array, details: pd.DataFrame
) -> Floats:
    """By record and disease."""
    weights = calibration[list(TERMS)].to_numpy()
    return evidence * weights[:, 0] + _context(symptoms, details) @ weights[:, 1:].T


def _context(symptoms: csr_array, details: pd.DataFrame) -> Floats:
    sizes = np.diff(symptoms.indptr)
    return np.column_stack([np.ones(len(sizes)), sizes, indicators(details)])


def _fit(
    evidence: Floats,
    context: Floats,
    labels: Integers,
    prior_odds: float,
    random: np.random.Generator,
) -> Floats:
    """Ridge logistic regression, drawn towards the network's own answer.

    Rows that the network finds likely are kept more often, and weighted to make up for it: the
    many plain negatives say little.
    """
    appeal = np.where(labels, 0, np.sqrt(prior_odds * np.exp(evidence)).clip(1e-3, 1))
    chance = appeal * _PER_CLASS / max(appeal.sum(), 1e-9) + labels * _PER_CLASS / max(
        labels.sum(), 1
    )
    rows = np.flatnonzero(random.random(len(labels)) < chance)
    inputs, counts = np.column_stack([evidence[rows], context[rows]]), 1 / chance[rows].clip(max=1)
    centre = np.zeros(len(TERMS))
    centre[:2] = 1, np.log(prior_odds)

    def loss(weights: Floats) -> float:
        scores = inputs @ weights
        misfit = counts @ (np.logaddexp(0, scores) - labels[rows] * scores)
        return misfit + ((weights - centre) ** 2).sum() / 2

    weights, current = centre, loss(centre)
    for _ in range(50):
        fitted = expit(inputs @ weights)
        slope = inputs.T @ (counts * (fitted - labels[rows])) + weights - centre
        curvature = (inputs.T * (counts * fitted * (1 - fitted))) @ inputs + np.eye(len(centre))
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-2:
            break
        while (trial := loss(weights - step)) > current:
            step /= 2
        weights, current = weights - step, trial
    return weights
