"""The regression's terms, and which of them the scores can tell apart."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np
import pandas as pd

from hkgdb.cohorts.ranking.choices import AGGREGATES, FORMS, GRID_MODELS, SUBSETS, Run
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.core.arrays import Floats
from hkgdb.core.errors import listing

# The product of indicators, each a column and its level. The empty product is the intercept.
Term = tuple[tuple[str, str | int], ...]

_ORDER = (*FORMS, *SUBSETS, *AGGREGATES, *GRID_MODELS)
_NOTHING = 1e-7


def parameters_of(table: pd.DataFrame) -> list[str]:
    """The run parameters that a table has."""
    return [name for name in Run._fields if name in table]


def run_names(table: pd.DataFrame) -> pd.Series:
    """``A.notes.sum.bm25`` for each row."""
    first, *others = (table[name] for name in parameters_of(table))
    return (first.str.cat(others, sep=".") if others else first).rename("run")


def runs_of(scores: pd.DataFrame) -> pd.DataFrame:
    """Each run once, in the order of the grid, with levels of the user's own after ours."""
    runs = scores[parameters_of(scores)].drop_duplicates()
    places = {level: f"\0{place:02}" for place, level in enumerate(_ORDER)}
    return runs.sort_values(list(runs), key=lambda x: x.replace(places), ignore_index=True)


def idle_parameters(scores: pd.DataFrame) -> list[str]:
    """Those whose levels always score alike, as sum and max do if a patient has one document."""

    def is_idle(name: str) -> bool:
        others = [other for other in parameters_of(scores) if other != name]
        bprefs = scores.groupby(["topic", *others])["bpref"]
        return bool(bprefs.size().max() > 1 and (bprefs.max() - bprefs.min()).max() < 1e-9)

    return [name for name in parameters_of(scores) if is_idle(name)]


def unusable_features(features: pd.DataFrame) -> dict[str, str]:
    """Why each feature must be left out, if it must. Of two that copy, the first stays."""
    kept: list[str] = []
    reasons = {}
    for name in FEATURES:
        if reason := _redundancy(features, name, kept):
            reasons[name] = reason
        else:
            kept.append(name)
    return reasons


def all_terms(runs: pd.DataFrame, features: Sequence[str]) -> list[Term]:
    """Main effects, and first-order interactions of a parameter with a parameter or a feature."""
    levels = [(name, level) for name in runs for level in runs[name].unique()[1:]]
    held = [(name, 1) for name in features]
    pairs = [pair for pair in combinations(levels, 2) if pair[0][0] != pair[1][0]]
    return [(), *zip(levels), *zip(held), *pairs, *product(levels, held)]


def term_name(term: Term) -> str:
    """
    >>> term_name((("form", "B"), ("temporal", 1))), term_name(())
    ('form=B:temporal', 'intercept')
    """
    parts = (name if name in FEATURES else f"{name}={level}" for name, level in term)
    return ":".join(parts) or "intercept"


def design_matrix(rows: pd.DataFrame, terms: Sequence[Term]) -> Floats:
    columns = {name: rows[name].to_numpy() for name in {n for term in terms for n, _ in term}}
    holds = {part: columns[part[0]] == part[1] for part in set().union(*terms)}
    design = np.ones((len(rows), len(terms)), order="F")
    for column, term in enumerate(terms):
        for part in term:
            design[:, column] *= holds[part]
    return design


def estimable(design: Floats, counts: Floats, topics: Iterable[np.ndarray]) -> list[int]:
    """The columns that stay independent of earlier ones whichever topic's rows are left out."""
    gram = (design.T * counts) @ design
    kept = np.array(_independent(gram))
    for rows in topics:
        rest = gram - design[rows].T @ design[rows]
        kept = kept[_independent(rest[np.ix_(kept, kept)])]
    return kept.tolist()


def _independent(gram: Floats) -> list[int]:
    """Gaussian elimination: a pivot is what earlier columns leave unexplained of its own."""
    rest, kept = gram.copy(), []
    for at in range(len(gram)):
        if rest[at, at] > _NOTHING:
            kept.append(at)
            rest[at:, at:] -= np.outer(rest[at:, at], rest[at, at:]) / rest[at, at]
    return kept


def _redundancy(features: pd.DataFrame, name: str, kept: list[str]) -> str | None:
    values = features[name].to_numpy(float)
    if values.min() == values.max():
        return f"it never varies: {'every' if values[0] else 'no'} topic has it"
    earlier = np.column_stack([np.ones(len(values)), features[kept].to_numpy(float)])
    weights = np.linalg.lstsq(earlier, values)[0]
    if np.abs(earlier @ weights - values).max() < _NOTHING:
        sources = [other for other, w in zip(kept, weights[1:], strict=True) if abs(w) > _NOTHING]
        if len(sources) > 1:
            return f"it follows from {listing(sources)} in every topic"
        verb = "copies" if weights[1:].sum() > 0 else "is the opposite of"
        return f"it {verb} {sources[0]}, whose effect therefore stands for both"
    leverage = (np.linalg.qr(np.column_stack([earlier, values]))[0] ** 2).sum(axis=1)
    if leverage.max() > 1 - _NOTHING:
        topic = features["topic"].iloc[leverage.argmax()]
        return f"its effect would rest on topic {topic} alone, and so have no standard error"
    return None
