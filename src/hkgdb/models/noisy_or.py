"""Noisy-OR: each present disease, and a leak, causes a symptom independently of the others.

    P(no symptom) = q = (1 - leak) * product of f(d) over the present diseases d

With t = -log f the negative log-likelihood is convex, and the records without the symptom enter
it only through their number per disease:

    sum over d of without(d) * t(d)  -  sum over records with the symptom of log(1 - q)

The leak is one more cause, present in every record.
"""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from hkgdb.core.kernels import kernel
from hkgdb.core.parallel import map_tasks
from hkgdb.core.progress import progress
from hkgdb.models.estimator import Columns, Estimator, Floats, Integers
from hkgdb.models.patterns import Patterns, identical_rows

log = logging.getLogger(__name__)

_SYMPTOMS_PER_TASK = 16


@dataclass(eq=False)
class NoisyOr(Estimator):
    """The maximum-likelihood noisy-OR of each symptom. Importance is 1 - f.

    tolerance:
        The fit ends when no step exceeds this many standard errors.
    max_sweeps:
        The most passes over a symptom's causes.

    Fitted: ``importances_``, ``covariate_importances_`` and ``leaks_``.
    """

    name = "noisy_or"
    importance = "the probability that the disease alone causes the symptom"
    takes_covariates = True

    tolerance: float = 1e-5
    max_sweeps: int = 10_000

    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats:
        patterns = Patterns.of(inputs, symptoms)
        causes = hstack([np.ones((len(patterns.counts), 1), bool), patterns.matrix], format="csr")
        failures = _shared_evenly(self._failures(csr_array(causes), patterns), causes)
        self.leaks_ = 1 - failures[0]
        self.covariate_importances_ = 1 - failures[1 + self.n_diseases_ :]
        self._covariates = (
            inputs[:, self.n_diseases_ :] if inputs.shape[1] > self.n_diseases_ else None
        )
        return 1 - failures[1 : 1 + self.n_diseases_]

    def symptom_columns(self) -> Columns:
        """``leak``: the probability of the symptom without any disease, averaged over records."""
        if self._covariates is None:
            return {"leak": self.leaks_}
        groups = Patterns.of(self._covariates, self._covariates)
        hazards = -np.log(np.maximum(1 - self.covariate_importances_, np.finfo(float).tiny))
        spared = np.average(np.exp(-(groups.matrix @ hazards)), axis=0, weights=groups.counts)
        return {"leak": 1 - (1 - self.leaks_) * spared}

    def _failures(self, causes: csr_array, patterns: Patterns) -> Floats:
        """f by cause and symptom."""
        positives = patterns.positives
        totals = (patterns.counts @ causes).astype(float)
        failures = np.ones((positives.shape[0], causes.shape[1]))
        rows = causes.indptr.astype(np.int32), causes.indices.astype(np.int32)

        def fit(first: int) -> int:
            block = failures[first : first + _SYMPTOMS_PER_TASK]
            tallies = positives.indptr[first:], positives.indices, positives.data
            limits = float(self.tolerance), int(self.max_sweeps)
            unfinished = _fit_symptoms(*rows, *tallies, totals, *limits, block)
            advance(len(block))
            return unfinished

        with progress("Fitting noisy_or", len(failures)) as advance:
            unfinished = sum(map_tasks(fit, range(0, len(failures), _SYMPTOMS_PER_TASK)))
        if unfinished:
            log.warning(
                "%d symptoms had not converged after %d sweeps.", unfinished, self.max_sweeps
            )
        return failures.T


def _shared_evenly(failures: Floats, causes: csr_array) -> Floats:
    """Causes that always occur together share their effect: only its product is determined.

    One that is in every record leaves its effect to the leak.
    """
    groups = identical_rows(causes.T)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        members = np.flatnonzero(groups == group)
        joint = failures[members].prod(axis=0)
        sharing = members[:1] if members[0] == 0 else members
        failures[members] = 1
        failures[sharing] = joint ** (1 / len(sharing))
    return failures


@kernel
def _fit_symptoms(
    cause_starts: Integers,
    causes: Integers,
    pattern_starts: Integers,
    patterns: Integers,
    counts: Integers,
    totals: Floats,
    tolerance: float,
    max_sweeps: int,
    failures: Floats,
) -> int:
    """Fill each row of ``failures``; return how many did not converge."""
    unfinished = 0
    for symptom in range(len(failures)):
        span = slice(pattern_starts[symptom], pattern_starts[symptom + 1])
        starts, rows, without = _by_cause(
            cause_starts, causes, patterns[span], counts[span], totals
        )
        unfinished += not _descend(
            starts, rows, counts[span], without, tolerance, max_sweeps, failures[symptom]
        )
    return unfinished


@kernel
def _by_cause(
    cause_starts: Integers, causes: Integers, patterns: Integers, counts: Integers, totals: Floats
) -> tuple[Integers, Integers, Floats]:
    """Each cause's rows among a symptom's patterns, and its records without the symptom."""
    starts = np.zeros(len(totals) + 2, np.uint32)
    without = totals.copy()
    for row, pattern in enumerate(patterns):
        for entry in range(cause_starts[pattern], cause_starts[pattern + 1]):
            starts[causes[entry] + 2] += 1
            without[causes[entry]] -= counts[row]
    for cause in range(2, len(starts)):
        starts[cause] += starts[cause - 1]
    rows = np.zeros(starts[-1], np.uint32)
    for row, pattern in enumerate(patterns):
        for entry in range(cause_starts[pattern], cause_starts[pattern + 1]):
            rows[starts[causes[entry] + 1]] = row
            starts[causes[entry] + 1] += 1
    return starts, rows, without


@kernel
def _descend(
    starts: Integers,
    rows: Integers,
    counts: Integers,
    without: Floats,
    tolerance: float,
    max_sweeps: int,
    f: Floats,
) -> bool:
    """Projected coordinate Newton on one symptom's ``f``, from the fit with a leak alone.

    At the optimum, odds = the sum of q / (1 - q) over a cause's rows equals ``without``. Newton's
    method is applied to 1 / odds as a function of 1 / f, which is concave and nearly straight.
    """
    q = np.empty(len(counts))
    f[0] = without[0] / (without[0] + counts.sum())
    q[:] = f[0]
    for cause in range(1, len(f)):
        if without[cause] == 0 and starts[cause] < starts[cause + 1] and f[0] > 0:
            f[cause] = 0.0  # The symptom never fails to follow.
            for entry in range(starts[cause], starts[cause + 1]):
                q[rows[entry]] = 0.0
    for _ in range(max_sweeps):
        largest = 0.0
        for cause in range(len(f) - 1, -1, -1):
            odds, curvature, highest = 0.0, 0.0, 0.0
            for entry in range(starts[cause], starts[cause + 1]):
                row = rows[entry]
                ratio = q[row] / (1 - q[row])
                odds += counts[row] * ratio
                curvature += counts[row] * ratio * (1 + ratio)
                highest = max(highest, q[row])
            if without[cause] == 0 or (f[cause] == 1 and odds <= without[cause]):
                continue
            growth = 1 + (odds / without[cause] - 1) * odds / curvature if odds else 0.0
            # f stays at most 1, and no row's probability falls below a quarter of what it was.
            growth = max(growth, f[cause], highest / (0.75 + 0.25 * highest))
            f[cause] /= growth
            largest = max(largest, (growth - 1) ** 2 * max(curvature, 1.0))
            for entry in range(starts[cause], starts[cause + 1]):
                q[rows[entry]] *= 1 / growth
        if largest < tolerance**2:
            return True
    return False
