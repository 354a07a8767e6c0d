"""Whether runs differ by more than the choice of topics would explain."""

from itertools import combinations

import numpy as np
import pandas as pd

from hkgdb.core.arrays import Floats

COLUMNS = ["run", "other", "measure", "topics", "difference", "p_value", "p_holm"]


def paired_tests(scores: pd.DataFrame, measure: str, baseline: str | None = None) -> pd.DataFrame:
    """Two-sided paired t-tests over the topics that both runs have, with Holm's correction.

    The family is every pair of runs, the better one first, or each run against ``baseline``.
    A pair that shares fewer than two topics cannot be tested and is left out.
    """
    table = scores.pivot(index="topic", columns="run", values=measure)
    runs = list(table.mean().sort_values(ascending=False, kind="stable").index)
    pairs = [(run, baseline) for run in runs if run != baseline]
    tests = pd.DataFrame(pairs if baseline else combinations(runs, 2), columns=COLUMNS[:2])
    differences = pd.DataFrame(table[tests["run"]].to_numpy() - table[tests["other"]].to_numpy())
    tests = tests.assign(measure=measure, topics=differences.count(), difference=differences.mean())
    tests = tests[tests["topics"] > 1]
    if tests.empty:
        return pd.DataFrame(columns=COLUMNS)

    from scipy.special import stdtr

    # Runs that score the same on every topic give 0 / 0, which is no evidence: t = 0.
    t = (tests["difference"] / differences.sem()[tests.index]).fillna(0).to_numpy(float)
    p_values = 2 * stdtr(tests["topics"].to_numpy() - 1, -np.abs(t))
    return tests.assign(p_value=p_values, p_holm=_holm(p_values)).reset_index(drop=True)


def _holm(p_values: Floats) -> Floats:
    """The i-th smallest of m is multiplied by m - i + 1, and none may fall below a smaller one."""
    order = np.argsort(p_values)
    steps = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(steps, 1)[np.argsort(order)]
