"""A fitted regression as the workspace stores it, and the runs that it recommends."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from hkgdb.cohorts.taxonomy.design import Term, run_names
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.prediction import Predictor
from hkgdb.core.errors import InputError, listing
from hkgdb.storage.bundle import read_bundle, write_bundle
from hkgdb.storage.stores import RECOMMENDERS


@dataclass(frozen=True, eq=False)
class Recommender:
    """``validation`` compares it with the single best run; ``notices`` say what it left out."""

    predictor: Predictor
    validation: pd.DataFrame
    notices: list[str]
    origin: Origin

    def ranked(self, features: Mapping[str, int], fixed: Mapping[str, str]) -> pd.DataFrame:
        """The runs that have the ``fixed`` levels, the best first."""
        runs = self.predictor.predict(pd.DataFrame([features])).drop(columns=list(features))
        for name, level in fixed.items():
            if name not in runs:
                continue
            if level not in (known := runs[name].unique()):
                raise InputError(
                    f"No scored run has the {name} {level}. Give --{name} as one of: "
                    f"{listing(known)}."
                )
            runs = runs[runs[name] == level]
        return best_first(runs)


def best_first(predictions: pd.DataFrame) -> pd.DataFrame:
    """With each run's name. In a tie the later level wins: all documents, and their max."""
    named = pd.concat([run_names(predictions), predictions], axis=1)[::-1]
    return named.sort_values(
        "bpref", ascending=False, kind="stable", key=lambda x: x.round(12), ignore_index=True
    )


@dataclass(frozen=True)
class _Manifest:
    terms: list[Term]
    coefficients: list[float]
    covariance: list[list[float]]
    topics: int
    notices: list[str]
    origin: Origin


def save_recommender(name: str, recommender: Recommender) -> None:
    """In place of any of that name."""
    fit = recommender.predictor
    numbers = fit.coefficients.tolist(), fit.covariance.tolist(), fit.topics
    tables = {"runs": fit.runs, "validation": recommender.validation}
    write_bundle(
        RECOMMENDERS.place(name),
        _Manifest(fit.terms, *numbers, recommender.notices, recommender.origin),
        {key: pa.Table.from_pandas(table, preserve_index=False) for key, table in tables.items()},
    )


def get_recommender(name: str) -> Recommender:
    stored, tables = read_bundle(RECOMMENDERS.find(name), _Manifest)
    numbers = np.array(stored.coefficients), np.array(stored.covariance), stored.topics
    predictor = Predictor(tables["runs"].to_pandas(), stored.terms, *numbers)
    return Recommender(predictor, tables["validation"].to_pandas(), stored.notices, stored.origin)
