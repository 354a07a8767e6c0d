"""Beta regression by maximum likelihood (Ferrari and Cribari-Neto 2004), as in R's betareg.

The response has mean mu = expit(X b) and precision phi = exp(Z g), so its shapes are mu phi and
(1 - mu) phi. The likelihood needs only three sums for each distinct row of the design, which keeps
a refit without one topic cheap however many topics there are.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import digamma, expit, gammaln, zeta

from hkgdb.core.arrays import Floats
from hkgdb.core.errors import InputError

_MOST_STEPS = 200
_MOST_LOG_PRECISION = 20


@dataclass(frozen=True, eq=False)
class BetaFit:
    """``parameters`` are b, then g. ``information`` is the observed one."""

    parameters: Floats
    log_likelihood: float
    information: Floats


class Sample(NamedTuple):
    """The two designs, and ``statistics`` summed over the responses that share each row."""

    mean_design: Floats
    precision_design: Floats
    sums: Floats


def squeezed(responses: Floats) -> Floats:
    """Responses from 0 to 1, moved off the ends as Smithson and Verkuilen (2006) do."""
    return (responses * (len(responses) - 1) + 0.5) / len(responses)


def statistics(responses: Floats) -> Floats:
    """A row for each response: 1, log y and log (1 - y)."""
    return np.column_stack([np.ones(len(responses)), np.log(responses), np.log1p(-responses)])


def fit_beta(sample: Sample, start: Floats | None = None) -> BetaFit:
    """Newton's method, with steps halved until the likelihood rises."""
    size = sample.mean_design.shape[1] + sample.precision_design.shape[1]
    parameters = np.zeros(size) if start is None else start
    height = _log_likelihood(sample, parameters)
    for _ in range(_MOST_STEPS):
        gradient, observed = _derivatives(sample, parameters, observed=True)
        try:
            step = cho_solve(cho_factor(observed), gradient)
        except LinAlgError:  # Far from the top only the expected information is positive definite.
            expected = _derivatives(sample, parameters, observed=False)[1]
            step = np.linalg.lstsq(expected, gradient)[0]
        if gradient @ step < 1e-7:
            return BetaFit(parameters + step, _log_likelihood(sample, parameters + step), observed)
        for length in 0.5 ** np.arange(40):
            if (higher := _log_likelihood(sample, parameters + length * step)) >= height:
                parameters, height = parameters + length * step, higher
                break
    raise InputError(
        "The beta regression does not converge. That happens when the runs and features fix the "
        "scores exactly, so that no variation is left. Add topics, or check the scores."
    )


def _shapes(sample: Sample, parameters: Floats) -> tuple[Floats, Floats]:
    means, precisions = np.split(parameters, [sample.mean_design.shape[1]])
    logit, phi = sample.mean_design @ means, np.exp(sample.precision_design @ precisions)
    return expit(logit) * phi, expit(-logit) * phi


def _log_likelihood(sample: Sample, parameters: Floats) -> float:
    count, log_y, log_rest = sample.sums.T
    with np.errstate(all="ignore"):  # A step that is too long overflows, and is then halved.
        a, b = _shapes(sample, parameters)
        if np.log(a + b).max() > _MOST_LOG_PRECISION:
            return -np.inf
        scale = gammaln(a + b) - gammaln(a) - gammaln(b)
        return float(count @ scale + (a - 1) @ log_y + (b - 1) @ log_rest)


def _derivatives(sample: Sample, parameters: Floats, *, observed: bool) -> tuple[Floats, Floats]:
    """The gradient, and the observed or the expected information."""
    x, z, (count, log_y, log_rest) = sample.mean_design, sample.precision_design, sample.sums.T
    a, b = _shapes(sample, parameters)
    phi = a + b
    slope = a * b / phi  # da / d logit(mu), and minus that for b
    by_a = log_y - count * (digamma(a) - digamma(phi))
    by_b = log_rest - count * (digamma(b) - digamma(phi))
    by_mean, by_precision = slope * (by_a - by_b), a * by_a + b * by_b
    tri_a, tri_b, tri_phi = zeta(2, a), zeta(2, b), zeta(2, phi)  # zeta(2, .) is trigamma
    means = count * slope**2 * (tri_a + tri_b) - observed * (b - a) / phi * by_mean
    both = count * slope * (a * tri_a - b * tri_b) - observed * by_mean
    precisions = count * (a**2 * tri_a + b**2 * tri_b - phi**2 * tri_phi) - observed * by_precision
    corner = (x.T * both) @ z
    information = np.block([[(x.T * means) @ x, corner], [corner.T, (z.T * precisions) @ z]])
    return np.concatenate([by_mean @ x, by_precision @ z]), information
