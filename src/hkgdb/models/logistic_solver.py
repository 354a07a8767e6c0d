"""Penalised logistic regression for a block of targets at once.

For each target it minimises scikit-learn's objective divided by C, with a free intercept:

    log loss + l1 * |w|_1 + l2 / 2 * |w|^2

The targets share their inputs, so one pass over the patterns serves many of them with vector
instructions, and a target enters only through its co-occurrence counts. Each step is a proximal
Newton step on the diagonal of the Hessian of the centred inputs, with a Barzilai-Borwein length.
"""

from typing import NamedTuple

import numpy as np

from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.models.logistic_moments import moments
from hkgdb.models.patterns import Patterns

_MAX_STEPS = 5_000
_LONGEST_STEP = 2.0
_ROUNDING = 1e-6  # The relative error of sums in single precision.
_FLAT = 1e-9  # The curvature of an input that no record has.


def observed_counts(patterns: Patterns) -> Floats:
    """By input and target, the records with both. Row 0 is for the intercept, which all have."""
    return np.vstack([patterns.positives.sum(axis=1), patterns.cooccurrences()]).astype(float)


class Fit(NamedTuple):
    """By input and target: the weight, the records expected to have both, and their variance."""

    weights: Floats
    expected: Floats
    variance: Floats


class Solution(NamedTuple):
    """``unfinished`` counts the targets that had not converged."""

    fit: Fit
    unfinished: int


class _Problem(NamedTuple):
    """The targets that have not converged, each with its own step control."""

    places: Integers
    observed: Floats
    l1: Floats
    l2: Floats
    stiffness: Floats  # The multiple of the Hessian's diagonal that a step assumes.
    slack: Floats  # The objective may rise, but not above its recent average.


def null_fit(patterns: Patterns, observed: Floats) -> Fit:
    """The fit with an intercept alone."""
    records = np.append(patterns.counts.sum(), patterns.counts @ patterns.matrix)[:, None]
    p = (observed[0] + 1e-6) / (records[0] + 2e-6)
    weights = np.zeros(observed.shape)
    weights[0] = np.log(p / (1 - p))
    return Fit(weights, records * p, records * p * (1 - p) + _FLAT)


def solve(
    patterns: Patterns, observed: Floats, fit: Fit, l1: Floats, l2: Floats, tolerance: float
) -> Solution:
    """Improve ``fit`` until no gradient exceeds ``tolerance`` standard errors."""
    count = observed.shape[1]
    problem = _Problem(np.arange(count), observed, l1, l2, np.ones(count), np.zeros(count))
    solution = Fit(*map(np.copy, fit))
    for _ in range(_MAX_STEPS):
        step, length, going = _proposal(problem, fit, tolerance)
        if not going.all():
            for whole, part in zip(solution, fit, strict=True):
                whole[:, problem.places[~going]] = part[:, ~going]
            if not going.any():
                return Solution(solution, 0)
            problem = _Problem(*(array.compress(going, axis=-1) for array in problem))
            fit = Fit(*(array.compress(going, axis=-1) for array in fit))
            step, length = step.compress(going, axis=-1), length[going]
        problem, fit = _tried(problem, fit, _fit_at(patterns, fit.weights + step), length)
    for whole, part in zip(solution, fit, strict=True):
        whole[:, problem.places] = part
    return Solution(solution, len(problem.places))


def _proposal(problem: _Problem, fit: Fit, tolerance: float) -> tuple[Floats, Floats, Booleans]:
    """The next step, its squared length in standard errors, and which targets still need it."""
    means = fit.variance[1:] / fit.variance[0]
    gradient, curvature = fit.expected - problem.observed, fit.variance.copy()
    gradient[1:] -= means * gradient[0]
    curvature[1:] *= 1 + 1e-6 - means
    limits = tolerance * np.sqrt(curvature) + _ROUNDING * fit.expected
    violations = _violations(fit.weights, gradient, problem.l1, problem.l2)
    going = np.logical_or.reduce(violations > limits)
    step = _step(fit.weights, gradient, curvature, problem.stiffness, problem.l1, problem.l2)
    length = (curvature * step**2).sum(axis=0)
    step[0] -= (means * step[1:]).sum(axis=0)
    return step, length, going


def _tried(problem: _Problem, fit: Fit, trial: Fit, length: Floats) -> tuple[_Problem, Fit]:
    """Take the trial where it is good enough, and learn from it how long a step should be."""
    step, penalties = trial.weights - fit.weights, (problem.l1, problem.l2)
    # The trapezoid rule gives the change in loss without a logarithm per pattern.
    change = (((fit.expected + trial.expected) / 2 - problem.observed) * step).sum(axis=0)
    change += _penalty(trial.weights, *penalties) - _penalty(fit.weights, *penalties)
    measured = ((trial.expected - fit.expected) * step).sum(axis=0) / (length + 1e-300)
    taken = change <= problem.slack
    stiffness = np.where(taken, measured, np.maximum(measured, 3 * problem.stiffness))
    slack = np.where(taken, 0.8 * (problem.slack - change), problem.slack)
    for new, old in zip(trial, fit, strict=True):
        new[:, ~taken] = old[:, ~taken]
    return problem._replace(stiffness=stiffness.clip(1e-3, 1e6), slack=slack), trial


def _violations(weights: Floats, gradient: Floats, l1: Floats, l2: Floats) -> Floats:
    """The size of the smallest subgradient."""
    slopes = gradient[1:] + l2 * weights[1:] + l1 * np.sign(weights[1:])
    return np.vstack([np.abs(gradient[0]), np.abs(slopes) - l1 * (weights[1:] == 0)])


def _step(
    weights: Floats, gradient: Floats, curvature: Floats, stiffness: Floats, l1: Floats, l2: Floats
) -> Floats:
    metric = stiffness * curvature
    pull = metric[1:] * weights[1:] - gradient[1:]
    best = (pull - np.minimum(np.maximum(pull, -l1), l1)) / (metric[1:] + l2)
    longest = _LONGEST_STEP / np.maximum(stiffness, 1)
    step = np.vstack([-gradient[0] / metric[0], best - weights[1:]])
    return np.minimum(np.maximum(step, -longest), longest)


def _penalty(weights: Floats, l1: Floats, l2: Floats) -> Floats:
    return l1 * np.abs(weights[1:]).sum(axis=0) + l2 / 2 * (weights[1:] ** 2).sum(axis=0)


def _fit_at(patterns: Patterns, weights: Floats) -> Fit:
    expected, variance = moments(patterns, weights)
    return Fit(weights, expected, variance + _FLAT)
