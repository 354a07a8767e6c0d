"""Comparing runs fairly when some lack a score for some topics, which may be the hard ones."""

import numpy as np
import pandas as pd

from hkgdb.cohorts.taxonomy.design import run_names
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.errors import listing

_SWEEPS = 50


def comparable(scores: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The scores of the runs that have at least half as many topics as the fullest, and notices."""
    runs = run_names(scores)
    topics = runs.groupby(runs).transform("size")
    sparse = topics * 2 < topics.max()
    partial = ~sparse & (topics < scores["topic"][~sparse].nunique())
    notices = {
        "These runs have scores for too few topics to be compared, and are left out: {}.": sparse,
        "These runs lack some topics: {}. Their means are adjusted for how easy their own topics "
        "are, but effects and predictions are not.": partial,
    }
    return scores[~sparse], [
        notice.format(listing(runs[rows].unique()))
        for notice, rows in notices.items()
        if rows.any()
    ]


def levelled(scores: pd.DataFrame) -> pd.Series:
    """Each B-Pref as on a topic of average ease. A run's mean of these stands for all topics.

    A score is taken as its run's part plus its topic's, fitted by least squares.

    >>> table = pd.DataFrame({"topic": [1, 2, 1], "model": list("aab"), "bpref": [0.8, 0.2, 0.7]})
    >>> levelled(table).round(6).tolist()
    [0.5, 0.5, 0.4]
    """
    runs, topics = run_names(scores).factorize()[0], scores["topic"].factorize()[0]
    bpref = level = scores["bpref"].to_numpy(float)
    for _ in range(_SWEEPS):
        ease = _means(bpref - _means(level, runs)[runs], topics)
        level = bpref - (ease - ease.mean())[topics]
    return pd.Series(level, scores.index)


def _means(values: Floats, groups: Integers) -> Floats:
    return np.bincount(groups, values) / np.bincount(groups)
