"""Penalised logistic regression for a block of targets at once.

For each target it minimises scikit-learn's objective divided by C, with a free intercept:

    log loss + l1 * |w|_1 + l2 / 2 * |w|^2

The targets share their inputs, so one pass over the patterns serves the whole block with vector
instructions, and a target enters only through its co-occurrence counts. Each step is a proximal
Newton step on the diagonal of the Hessian of the centred inputs, with a Barzilai-Borwein length.
"""

import logging

import numpy as np

from hkgdb.core.kernels import kernel
from hkgdb.models.estimator import Floats, Integers
from hkgdb.models.patterns import Patterns

log = logging.getLogger(__name__)

_MAX_STEPS = 5_000
_LONGEST_STEP = 2.0
_ROUNDING = 1e-6  # The relative error of sums in single precision.
_ROWS_PER_SUM = 512
_VECTOR = 16


def observed_counts(patterns: Patterns) -> Floats:
    """By input and target, the records with both. Row 0 is for the intercept, which all have."""
    return np.vstack([patterns.positives.sum(axis=1), patterns.cooccurrences()]).astype(float)


def null_weights(patterns: Patterns, observed: Floats) -> Floats:
    """The fit with an intercept alone."""
    weights = np.zeros(observed.shape)
    weights[0] = np.log((observed[0] + 1e-6) / (patterns.counts.sum() - observed[0] + 1e-6))
    return weights


def solve(
    patterns: Patterns, observed: Floats, start: Floats, l1: Floats, l2: Floats, tolerance: float
) -> Floats:
    """The weights at which no gradient exceeds ``tolerance`` standard errors.

    Arrays have a column per target, and a target leaves them once it has converged.
    """
    solution, weights, left = start.copy(), start, np.arange(start.shape[1])
    expected, variance = _moments(patterns, weights)
    stiffness, slack = np.ones(len(left)), np.zeros(len(left))
    for _ in range(_MAX_STEPS):
        means = variance[1:] / variance[0]
        gradient = expected - observed
        centred = np.vstack([gradient[0], gradient[1:] - means * gradient[0]])
        curvature = np.vstack([variance[0], variance[1:] * (1 - means) + 1e-6 * variance[1:]])
        limits = tolerance * np.sqrt(curvature) + _ROUNDING * expected
        going = (_violations(weights, centred, l1, l2) > limits).any(axis=0)
        step = _step(weights, centred, curvature, stiffness, l1, l2)
        length = (curvature * step**2).sum(axis=0)
        step[0] -= (means * step[1:]).sum(axis=0)
        if not going.all():
            solution[:, left] = weights
            state = (
                left,
                weights,
                step,
                length,
                observed,
                expected,
                variance,
                l1,
                l2,
                stiffness,
                slack,
            )
            left, weights, step, length, observed, expected, variance, l1, l2, stiffness, slack = (
                array.compress(going, axis=-1) for array in state
            )
            if not len(left):
                return solution
        trial = weights + step
        new_expected, new_variance = _moments(patterns, trial)
        # The trapezoid rule gives the change in loss without a logarithm per pattern.
        change = (((expected + new_expected) / 2 - observed) * step).sum(axis=0)
        change += _penalty(trial, l1, l2) - _penalty(weights, l1, l2)
        measured = ((new_expected - expected) * step).sum(axis=0) / (length + 1e-300)
        taken = change <= slack  # The objective may rise, but not above its recent average.
        slack = np.where(taken, 0.8 * (slack - change), slack)
        stiffness = np.clip(
            np.where(taken, measured, np.maximum(measured, 3 * stiffness)), 1e-3, 1e6
        )
        weights = np.where(taken, trial, weights)
        expected = np.where(taken, new_expected, expected)
        variance = np.where(taken, new_variance, variance)
    log.warning("%d logistic regressions had not converged after %d steps.", len(left), _MAX_STEPS)
    solution[:, left] = weights
    return solution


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


def _moments(patterns: Patterns, weights: Floats) -> tuple[Floats, Floats]:
    """By input and target: the expected number of records with both, and its variance."""
    inputs, targets = weights.shape
    factors = np.ones((inputs, -(-targets // _VECTOR) * _VECTOR), np.float32)
    factors[:, :targets] = np.exp(-weights)
    sums = np.zeros((inputs, 2 * factors.shape[1]))
    _add_moments(*patterns.rows, patterns.counts, factors, sums)
    return sums[:, :targets], sums[:, factors.shape[1] :][:, :targets] + 1e-9


@kernel
def _add_moments(
    starts: Integers, inputs: Integers, counts: Integers, factors: Floats, sums: Floats
) -> None:
    """The odds against a target are a product of factors exp(-w), so no pattern needs an exp."""
    width, one = np.uint64(factors.shape[1]), np.float32(1)
    against, moments = np.empty(width, np.float32), np.empty(2 * factors.shape[1], np.float32)
    partial = np.zeros(sums.shape, np.float32)
    for row in range(len(counts)):
        for target in range(width):
            against[target] = factors[0, target]
        for entry in range(starts[row], starts[row + 1]):
            place = inputs[entry] + np.uint64(1)
            for target in range(width):
                against[target] *= factors[place, target]
        count = np.float32(counts[row])
        for target in range(width):
            p = one / (one + against[target])
            moments[target], moments[width + target] = count * p, count * p * (one - p)
        for column in range(len(moments)):
            partial[0, column] += moments[column]
        for entry in range(starts[row], starts[row + 1]):
            place = inputs[entry] + np.uint64(1)
            for column in range(len(moments)):
                partial[place, column] += moments[column]
        if row % _ROWS_PER_SUM == 0 or row == len(counts) - 1:
            _carry(partial, sums)


@kernel
def _carry(partial: Floats, sums: Floats) -> None:
    """Move single-precision sums into double precision before their rounding errors grow."""
    for place in range(len(sums)):
        for column in range(sums.shape[1]):
            sums[place, column] += partial[place, column]
            partial[place, column] = 0
