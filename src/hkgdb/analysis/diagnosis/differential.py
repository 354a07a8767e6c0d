"""One patient's diseases, ranked by how well they explain the symptoms.

Each of a disease's symptoms has a share in all that it causes. A symptom's lift is that share over
its mean share in all diseases. The score adds up the logs of the lifts, so a disease gains nothing
from a symptom that it does not cause, however common the two are together.
"""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

import numpy as np

from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.core.arrays import Floats
from hkgdb.core.graph import AGE_GROUP_STARTS, PATIENT_GROUPS

EXACT = 0.75  # The weight of the symptom itself. The rest goes to its ancestors.
SUBTYPES = 0.15  # The weight of the symptom's subtypes, beside its own of 1.
UNEXPLAINED = 0.4  # What is added to every lift, since a symptom may have another cause.
ABSENCE = 0.5  # The weight of all the symptoms that the patient lacks, however long their list.
RELIABILITY = 0.35  # The power of the disease's records, which count up to ``_MOST_RECORDS``.

_LEAST_SHARE = 1e-5
_PRIOR_RECORDS, _MOST_RECORDS = 10, 500


@dataclass(frozen=True)
class Candidate:
    """``score`` orders the diseases, and is no probability.

    probability:
        The share of records with these symptoms that carry the disease, where the graph has
        been calibrated for it.
    supported_by:
        The symptoms that it causes more than other diseases do, the most telling first.
    sources:
        The graphs that have an edge to one of those.
    """

    disease: str
    probability: float | None
    supported_by: list[str]
    score: float
    sources: list[str]


@dataclass(frozen=True)
class Question:
    """``bits`` is what the answer is expected to tell; a yes would most favour ``speaks_for``."""

    symptom: str
    bits: float
    speaks_for: str


@dataclass(frozen=True)
class Patient:
    present: list[str]
    absent: list[str]
    age: float | None = None
    sex: str | None = None


def scores(profiles: Profiles, patient: Patient) -> Floats:
    """For each disease. 0 is about that of a disease that has every symptom as often as usual."""
    records = np.nan_to_num(profiles.records).clip(max=_MOST_RECORDS) + _PRIOR_RECORDS
    total = RELIABILITY * np.log(records / median(records.tolist()))
    # A disease with few records may well have a related symptom in place of this one.
    exact = EXACT * np.nan_to_num(profiles.records / (profiles.records + 1), nan=1)
    for name in patient.present:
        nearest = [profiles.nearest(name) or name]
        groups = profiles.under(nearest) + profiles.exactly(nearest)
        own = _lifts(
            np.array([[SUBTYPES, 1 - SUBTYPES]]) @ profiles.totals(profiles.shares, groups)
        )
        related = _lifts(profiles.totals(profiles.shares, profiles.under(profiles.lineage(name))))
        lift = exact * own[0] + (1 - exact) * related.mean(axis=0)
        total += np.log((lift + UNEXPLAINED) / (1 + UNEXPLAINED))
    denied = profiles.totals(profiles.chances, profiles.under(patient.absent))
    total += ABSENCE * np.log1p(-denied.clip(max=0.9)).sum(axis=0) / max(len(patient.absent), 1)
    return total + profiles.groups[:, _groups(patient)].sum(axis=1)


def differential(
    profiles: Profiles, patient: Patient, top: int, probabilities: Mapping[str, float]
) -> tuple[list[Candidate], Question | None]:
    """The best diseases, and the question that would best tell them apart."""
    totals = scores(profiles, patient)
    nearest = profiles.under(profiles.nearest(name) or name for name in patient.present)
    lifts = _lifts(profiles.totals(profiles.shares, nearest))
    speaking = {
        name: profiles.totals(has, nearest) * (lifts > 1) for name, has in profiles.sources.items()
    }
    candidates = [
        Candidate(
            profiles.diseases[disease],
            probabilities.get(profiles.diseases[disease]),
            [patient.present[i] for i in np.argsort(-lifts[:, disease]) if lifts[i, disease] > 1],
            float(totals[disease]),
            [name for name, speaks in speaking.items() if speaks[:, disease].any()],
        )
        for disease in np.argsort(-totals, kind="stable")[:top]
    ]
    odds = np.exp(totals - totals.max())
    return candidates, _next_question(profiles, patient, odds / odds.sum())


def _groups(patient: Patient) -> list[int]:
    """The places of the ``PATIENT_GROUPS`` that the patient is known to be in."""
    ages = [] if patient.age is None else [bisect(AGE_GROUP_STARTS, patient.age) - 1]
    return ages + ([PATIENT_GROUPS.index(f"sex {patient.sex}")] if patient.sex else [])


def _lifts(shares: Floats) -> Floats:
    """By group of symptoms and by disease: the group's share, over its mean in all diseases."""
    return shares / (shares.mean(axis=1, keepdims=True) + _LEAST_SHARE)


def _next_question(profiles: Profiles, patient: Patient, belief: Floats) -> Question | None:
    """The symptom whose answer has the most mutual information with the disease."""
    yes, doubt = (
        np.bincount(profiles.columns, belief[profiles.rows] * values, len(profiles.symptoms))
        for values in (profiles.chances, _entropy(profiles.chances))
    )
    bits = _entropy(yes.astype(float)) - doubt
    implied = [term for name in patient.present for term in profiles.lineage(name)]
    for settled in profiles.exactly(implied) + profiles.under(patient.absent):
        bits[settled] = 0
    best = int(bits.argmax())
    if bits[best] <= 0:
        return None
    favoured = (belief * (profiles.totals(profiles.chances, [[best]])[0] - yes[best])).argmax()
    return Question(profiles.symptoms[best], float(bits[best]), profiles.diseases[favoured])


def _entropy(chance: Floats) -> Floats:
    sides = np.clip([chance, 1 - chance], 1e-300, 1)
    return -(sides * np.log2(sides)).sum(axis=0)
