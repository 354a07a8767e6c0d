"""One patient's diseases, ranked by how well they explain the symptoms.

Each of a disease's symptoms has a share in all that it causes. A symptom's lift is that share over
its mean share in all diseases. The score adds up the logs of the lifts, so a disease gains nothing
from a symptom that it does not cause, however common the two are together.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csc_array
from scipy.special import entr, softmax

from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.core.arrays import Floats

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
    total = RELIABILITY * np.log(records / np.median(records))
    # A disease with few records may well have a related symptom in place of this one.
    exact = EXACT * np.nan_to_num(profiles.records / (profiles.records + 1), nan=1)
    nearest, lineages = _nearest(profiles, patient), list(map(profiles.lineage, patient.present))
    own = SUBTYPES * profiles.under(nearest) + (1 - SUBTYPES) * profiles.exactly(nearest)
    broader = _lifts(profiles, profiles.under(list(chain(*lineages))))
    parts = np.split(broader, np.cumsum(list(map(len, lineages)))[:-1], axis=1)
    for lift, part in zip(_lifts(profiles, own).T, parts, strict=True):
        related = part.mean(axis=1)
        total += np.log((exact * lift + (1 - exact) * related + UNEXPLAINED) / (1 + UNEXPLAINED))
    denied = profiles.chances @ profiles.under(patient.absent)
    against = np.log1p(-denied.toarray().clip(max=0.9)).sum(axis=1)
    total += ABSENCE * against / max(len(patient.absent), 1)
    return total + profiles.groups[groups_of(patient.age, patient.sex)].to_numpy().sum(axis=1)


def differential(
    profiles: Profiles, patient: Patient, top: int, probabilities: Floats
) -> tuple[list[Candidate], Question | None]:
    """The best diseases, and the question that would best tell them apart."""
    totals = scores(profiles, patient)
    best = np.argsort(-totals, kind="stable")[:top]
    nearest = profiles.under(_nearest(profiles, patient))
    lifts = _lifts(profiles, nearest)
    speaking = {
        name: (one @ nearest).toarray() * (lifts > 1) for name, one in profiles.sources.items()
    }
    candidates = [
        Candidate(
            profiles.diseases[disease],
            None if np.isnan(probabilities[disease]) else float(probabilities[disease]),
            [patient.present[i] for i in np.argsort(-lifts[disease]) if lifts[disease, i] > 1],
            float(totals[disease]),
            [name for name, edges in speaking.items() if edges[disease].any()],
        )
        for disease in best
    ]
    return candidates, _next_question(profiles, patient, softmax(totals))


def _nearest(profiles: Profiles, patient: Patient) -> list[str]:
    return [profiles.nearest(name) or name for name in patient.present]


def _lifts(profiles: Profiles, groups: csc_array) -> Floats:
    """By disease and group of symptoms: the group's share, over its mean share in all diseases."""
    shares = (profiles.shares @ groups).toarray()
    return shares / (shares.mean(axis=0) + _LEAST_SHARE)


def _next_question(profiles: Profiles, patient: Patient, belief: Floats) -> Question | None:
    """The symptom whose answer has the most mutual information with the disease."""
    chances = profiles.chances
    entropies = csc_array((_entropy(chances.data), chances.indices, chances.indptr), chances.shape)
    bits = _entropy(belief @ chances) - belief @ entropies
    implied = [term for name in patient.present for term in profiles.lineage(name)]
    bits[profiles.symptoms.isin(implied) | (profiles.under(patient.absent).sum(axis=1) > 0)] = 0
    best = int(bits.argmax())
    if bits[best] <= 0:
        return None
    yes = chances[:, [best]].toarray()[:, 0]
    favoured = profiles.diseases[(belief * (yes - belief @ yes)).argmax()]
    return Question(profiles.symptoms[best], float(bits[best]), favoured)


def _entropy(chance: Floats) -> Floats:
    return (entr(chance.clip(0, 1)) + entr(1 - chance.clip(0, 1))) / np.log(2)
