"""Noisy-OR's maximum likelihood, one symptom at a time.

With q = P(no symptom) and t = -log f, the negative log-likelihood is convex in t, and the records
without the symptom enter it only through their number per cause:

    sum over causes c of without(c) * t(c)  -  sum over records with the symptom of log(1 - q)

Projected coordinate Newton minimises it. Causes that overlap, as in whole patient histories, make
the sweeps zigzag, so every few of them are extrapolated by Anderson's method.
"""

import math

import numpy as np
from scipy.sparse import csr_array, vstack

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.core.arrays import Floats, Integers
from hkgdb.models.counting import Rows, rows_of
from hkgdb.models.tasks import dense_blocks

# Where each cause's rows start, those rows, each row's records with the symptom, and each
# cause's records without it.
_Symptom = tuple[Integers, Integers, Integers, Floats]

_SWEEPS_PER_LEAP = 5


def fitted_hazards(
    causes: Rows,
    totals: Floats,
    silence: float,
    tolerance: float,
    max_sweeps: int,
    symptoms: tuple[csr_array, csr_array],
) -> tuple[csr_array, int]:
    """t by symptom and cause, and how many of the symptoms converged.

    ``causes`` are those of each pattern, the leak first, and ``totals`` counts their records.
    ``symptoms`` has the records with each symptom by pattern, and those that exclude it by cause.
    """
    positives, excluded = symptoms
    spans, patterns = rows_of(positives)
    hazards, converged = [], 0
    for block in dense_blocks(positives.shape[0], len(totals)):
        own = spans[block.start : block.stop + 1], patterns, positives.data
        absences = totals, excluded[block].toarray().astype(float), silence
        f = np.ones_like(absences[1])
        converged += _fit_each(causes, own, absences, tolerance, max_sweeps, f)
        with np.errstate(divide="ignore"):
            hazards.append(csr_array(-np.log(f)))
    return vstack(hazards, format="csr"), converged


@kernel
def _fit_each(
    causes: Rows,
    positives: tuple[Integers, Integers, Integers],
    absences: tuple[Floats, Floats, float],
    tolerance: float,
    max_sweeps: int,
    failures: Floats,
) -> int:
    """Fill in a row of ``failures`` for each symptom, and return how many converged."""
    (spans, patterns, records), (totals, excluded, silence) = positives, absences
    seen, converged = np.empty(len(totals), np.int64), 0
    for symptom in range(len(failures)):
        own = slice(np.int64(spans[symptom]), np.int64(spans[symptom + 1]))
        starts, rows, without = _by_cause(causes, patterns[own], records[own], totals)
        size = 0
        for cause in range(len(totals)):
            # A cause that is never seen with the symptom has no effect. The leak always takes part.
            if cause == 0 or starts[cause] < starts[cause + 1]:
                denied = excluded[symptom, cause]
                without[size] = denied + silence * (without[cause] - denied)  # As in ``weighed``.
                seen[size], starts[size], size = cause, starts[cause], size + 1
        starts[size], f = len(rows), np.ones(size)
        converged += _descend((starts, rows, records[own], without), tolerance, max_sweeps, f)
        for place in range(size):
            failures[symptom, seen[place]] = f[place]
    return converged


@kernel
def _by_cause(
    pattern_causes: Rows, patterns: Integers, counts: Integers, totals: Floats
) -> tuple[Integers, Integers, Floats]:
    """Each cause's rows among a symptom's patterns, and its records without the symptom."""
    cause_starts, causes = pattern_causes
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
def _descend(symptom: _Symptom, tolerance: float, max_sweeps: int, f: Floats) -> bool:
    """Fill in one symptom's ``f``, starting from the fit with a leak alone."""
    starts, rows, counts, without = symptom
    q, having = np.empty(len(counts)), 0
    for row in range(len(q)):
        q[row], having = 1, having + counts[row]
    f[0] = without[0] / (without[0] + having)
    for cause in range(len(f)):
        if without[cause] == 0 and starts[cause] < starts[cause + 1] and f[0] > 0:
            f[cause] = 0.0  # The symptom never fails to follow.
        if f[cause] < 1:
            _scale(starts, rows, cause, f[cause], q)
    reached, steps = np.empty((_SWEEPS_PER_LEAP, len(f))), np.empty((_SWEEPS_PER_LEAP, len(f)))
    settled = False
    for sweep in range(max_sweeps):
        turn = sweep % _SWEEPS_PER_LEAP
        whole = settled or turn == 0 or sweep == 1
        settled = _sweep(symptom, whole, f, q, steps[turn]) < tolerance
        if settled and whole:
            return True
        for cause in range(len(f)):
            reached[turn, cause] = f[cause]
        if turn == _SWEEPS_PER_LEAP - 1 and not settled:
            _leap(symptom, _extrapolated(reached, steps), f, q)
    return False


@inner_kernel
def _sweep(symptom: _Symptom, whole: bool, f: Floats, q: Floats, steps: Floats) -> float:
    """A Newton step for each cause, kept in ``steps`` in standard errors. Returns the longest.

    At the optimum, odds = the sum of q / (1 - q) over a cause's rows equals ``without``. Newton's
    method is applied to 1 / odds as a function of 1 / f, which is concave and nearly straight.
    Only a ``whole`` sweep looks again at the causes that have no effect.
    """
    starts, rows, counts, without = symptom
    longest = 0.0
    for cause in range(len(f) - 1, -1, -1):
        steps[cause] = 0
        if without[cause] == 0 or (f[cause] == 1 and not whole):
            continue
        odds, curvature, highest = 0.0, 0.0, 0.0
        for entry in range(starts[cause], starts[cause + 1]):
            row = rows[entry]
            ratio = q[row] / (1 - q[row])
            odds += counts[row] * ratio
            curvature += counts[row] * ratio * (1 + ratio)
            highest = max(highest, q[row])
        if f[cause] == 1 and odds <= without[cause]:
            continue
        growth = 1 + (odds / without[cause] - 1) * odds / curvature if odds else 0.0
        # f stays at most 1, and no row's probability falls below a quarter of what it was.
        growth = max(growth, max(f[cause], highest / (0.75 + 0.25 * highest)))
        f[cause] /= growth
        _scale(starts, rows, cause, 1 / growth, q)
        steps[cause] = (growth - 1) * math.sqrt(max(curvature, 1.0))
        longest = max(longest, abs(steps[cause]))
    return longest


@kernel
def _extrapolated(reached: Floats, steps: Floats) -> Floats:
    """The affine mixture of the points ``reached`` whose ``steps`` cancel best.

    Gram and Schmidt's method solves that least-squares problem, and overwrites both arrays.
    """
    last, causes = len(steps) - 1, steps.shape[1]
    for earlier in range(last):
        for cause in range(causes):
            steps[earlier, cause] -= steps[last, cause]
            reached[earlier, cause] -= reached[last, cause]
    for earlier in range(last):
        for later in range(earlier + 1, last + 1):
            along, length = 0.0, 1e-300
            for cause in range(causes):
                along += steps[earlier, cause] * steps[later, cause]
                length += steps[earlier, cause] * steps[earlier, cause]
            for cause in range(causes):
                steps[later, cause] -= along / length * steps[earlier, cause]
                reached[later, cause] -= along / length * reached[earlier, cause]
    return reached[last]


@kernel
def _leap(symptom: _Symptom, trial: Floats, f: Floats, q: Floats) -> None:
    """Move ``f`` to ``trial`` if that is likelier. A trial out of range has a loss of NaN."""
    starts, rows, counts, without = symptom
    moved, loss = np.empty(len(q)), 0.0
    for row in range(len(q)):
        moved[row] = q[row]
    for cause in range(len(f)):
        trial[cause] = min(trial[cause], 1.0) if 0 < f[cause] < 1 else f[cause]
        if trial[cause] != f[cause]:
            loss -= without[cause] * np.log(trial[cause] / f[cause])
            _scale(starts, rows, cause, trial[cause] / f[cause], moved)
    for row in range(len(q)):
        loss -= counts[row] * np.log((1 - moved[row]) / (1 - q[row]))
    if loss < 0:
        for cause in range(len(f)):
            f[cause] = trial[cause]
        for row in range(len(q)):
            q[row] = moved[row]


@inner_kernel
def _scale(starts: Integers, rows: Integers, cause: int, factor: float, q: Floats) -> None:
    for entry in range(starts[cause], starts[cause + 1]):
        q[rows[entry]] *= factor
