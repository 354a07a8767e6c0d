"""How well a graph diagnoses records that it has not seen: a test that needs no reference."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hkgdb.analysis.diagnosis.calibration import calibrate, cases, contexts
from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.diagnosis.probabilities import probabilities
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.records import Records
from hkgdb.models.counting import rows_of
from hkgdb.models.filters import Filters
from hkgdb.models.learning import learn_graph
from hkgdb.privacy.disclosure import is_small
from hkgdb.privacy.patients import patient_numbers

TOPS = (1, 3, 10)
HELD_OUT_SHARE = 0.2
LEAST_CASES = 100
MOST_CASES = 50_000
MOST_CELLS = 10_000_000
_BINS = (0, 0.01, 0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1)


@dataclass(frozen=True, eq=False)
class Trial:
    """Held-out cases by diseases: what each has, and its probability with and without symptoms.

    ``patients`` numbers each case's patient.
    """

    actual: Booleans
    chances: Floats
    prevalence: Floats
    patients: Integers

    @classmethod
    def of(cls, train: Records, test: Records, seed: int = 0) -> "Trial":
        test = test.take(cases(test))
        patients = patient_numbers(test)
        what = "patients" if test.provenance.private else "records"
        count = len(set(patients)) if test.provenance.private else len(test)
        if min(count, len(cases(train))) < LEAST_CASES:
            raise InputError(f"Under {LEAST_CASES} held-out {what} have a symptom and a disease.")
        network = Network.of(learn_graph(train, filters=Filters.keeping_all_concepts()))
        weights, odds = calibrate(network, train, seed), network.odds(rows_of(test.symptoms))
        chances = probabilities(weights, odds, contexts(test.symptoms, test.details))
        return cls(test.diseases.toarray(), chances, network.prior_odds, patients)

    def accuracy(self) -> pd.DataFrame:
        rankings = {"noisy_or": self.chances, "commonest diseases": self.prevalence}
        return pd.DataFrame(
            {"ranking": name, "records": len(self.actual)} | top_accuracy(scores, self.actual)
            for name, scores in rankings.items()
        )

    def calibration(self, gated: bool = False) -> pd.DataFrame:
        """Pairs of record and disease by predicted probability, and how many came true.

        If ``gated``, without the bins whose true or false pairs are those of 1 to 10 patients.
        """
        pairs = pd.DataFrame({"predicted": self.chances.ravel(), "observed": self.actual.ravel()})
        places = np.searchsorted(_BINS, pairs["predicted"]).clip(1)
        table = pairs.groupby(places).mean().assign(pairs=pairs.groupby(places).size())
        if gated:
            owners = pd.Series(np.repeat(self.patients, self.actual.shape[1]))
            patients = owners.groupby([places, pairs["observed"]]).nunique().groupby(level=0).min()
            table = table[~is_small(patients)]
        return table.reset_index(drop=True)


def held_out_trial(records: Records, seed: int = 0) -> Trial:
    """Hold out a random fifth of the patients, with all their records."""
    patients = patient_numbers(records)
    most = min(MOST_CASES, MOST_CELLS / len(records.disease_names))
    share = min(HELD_OUT_SHARE, most / len(records))
    held = (np.random.default_rng(seed).random(patients.max() + 1) < share)[patients]
    return Trial.of(records.take(~held), records.take(held), seed)


def top_accuracy(scores: Floats, actual: Booleans) -> dict[str, float]:
    """The share of records with one of their diseases among the first 1, 3 and 10."""
    order = np.argsort(-np.broadcast_to(scores, actual.shape), axis=1, kind="stable")
    hits = np.take_along_axis(actual, order, axis=1)
    return {f"top_{top}": float(hits[:, :top].any(axis=1).mean()) for top in TOPS}
