"""From the network's odds to probabilities that match the records.

The network takes diseases to be independent and knows neither age nor sex, and several symptoms
that go together make it too sure. So each disease has a small logistic regression on ``TERMS``.
"""

from bisect import bisect
from itertools import product
from typing import Any

import numpy as np

from hkgdb.analysis.diagnosis.differential import Patient
from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.core.arrays import Floats
from hkgdb.models.subgroups import AGE_BRACKETS, BRACKET_STARTS, INDICATORS, SEXES

TERMS = ("belief", "certainty", "intercept", "symptoms", *INDICATORS)
LEAST_RECORDS = 100  # The graph fits a rarer disease too closely for its own records to test it.


def beliefs(odds: Floats) -> tuple[Floats, Floats]:
    """The log odds are log p - log(1 - p). The second part is damped, and weighted by itself."""
    return -np.log1p(1 / odds), np.log1p(np.log1p(odds))


def probabilities(terms: Any, odds: Floats, context: Floats) -> Floats:
    """By record and disease. ``context`` has each record's values of the other ``TERMS``."""
    weights, (belief, certainty) = np.array([terms[name] for name in TERMS]), beliefs(odds)
    scores = belief * weights[0] + certainty * weights[1] + context @ weights[2:]
    return np.exp(-np.logaddexp(0, -scores))


def patient_probabilities(profiles: Profiles, patient: Patient) -> dict[str, float]:
    """By disease, if the graph has any. A symptom counts as the first node in its lineage."""
    if not (network := profiles.network):
        return {}
    columns = {name: place for place, name in enumerate(network.symptoms)}
    found = [[columns[n] for n in profiles.lineage(one) if n in columns] for one in patient.present]
    if not (present := sorted({places[0] for places in found if places})):
        return {}
    denied = [columns[name] for name in patient.absent if name in columns]
    odds = network.odds(
        (np.array([0, len(present)], np.uint32), np.array(present, np.uint32)), denied
    )
    # What is unknown about the patient is averaged over.
    age = patient.age
    brackets = AGE_BRACKETS if age is None else [AGE_BRACKETS[bisect(BRACKET_STARTS, age) - 1]]
    groups = product(brackets, [patient.sex] if patient.sex else SEXES)
    context = [[1, len(present), *(name in group for name in INDICATORS)] for group in groups]
    chances = probabilities(profiles.terms, odds, np.array(context)).mean(axis=0).tolist()
    records = dict(zip(profiles.diseases, profiles.records, strict=True))
    return {
        d: p for d, p in zip(network.diseases, chances, strict=True) if records[d] >= LEAST_RECORDS
    }
