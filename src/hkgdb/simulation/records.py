"""Records drawn from a noisy-OR truth.

A cause that acts with probability p is a Poisson process of rate -log(1 - p) that fires at least
once. So each record draws only its few events, not one number per concept.
"""

from dataclasses import asdict, dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from hkgdb.compute.parallel import map_tasks
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.progress import progress
from hkgdb.core.provenance import DatasetProvenance
from hkgdb.core.records import Records, incidence
from hkgdb.models.demographics import age_brackets
from hkgdb.models.subgroups import AGE_BRACKETS
from hkgdb.simulation.population import MAX_MENTIONS, Population
from hkgdb.simulation.truth import as_truth, planted_importances
from hkgdb.simulation.visits import draw_visits

_FAMILIES = 12
_GROUPS = 2 * len(AGE_BRACKETS)  # Age bracket by sex.
_EVENTS_PER_BATCH = 1_000_000


class _Rates:
    """Poisson rates by source and concept, ready to draw from."""

    def __init__(self, rates: Floats) -> None:
        self.rates = csr_array(rates)
        self.limits = np.append(0, np.cumsum(self.rates.data))
        self.totals = np.diff(self.limits[self.rates.indptr])

    def draw(
        self, sources: Integers, random: np.random.Generator, scale: Floats | float = 1.0
    ) -> tuple[Integers, Integers]:
        """Each event's position in ``sources``, and its concept."""
        owners = np.repeat(np.arange(len(sources)), random.poisson(self.totals[sources] * scale))
        first, end = self.rates.indptr[sources[owners]], self.rates.indptr[sources[owners] + 1]
        points = random.uniform(self.limits[first], self.limits[end])
        entries = np.minimum(np.searchsorted(self.limits, points, side="right"), end) - 1
        return owners, self.rates.indices[entries]


@dataclass(frozen=True)
class _World:
    diseases: _Rates  # By demographic group and family.
    leaks: _Rates  # By demographic group.
    effects: _Rates  # By disease.
    unrecorded: float

    def mentions(
        self, groups: Integers, families: Integers, illness: Floats, random: np.random.Generator
    ) -> tuple[csr_array, csr_array]:
        """The recorded diseases and symptoms of a batch."""
        events = self.diseases.draw(groups * _FAMILIES + families, random, illness)
        diseases = incidence(*events, (len(groups), self.effects.rates.shape[0]))
        causes, caused = self.effects.draw(diseases.indices, random)
        leaking, leaked = self.leaks.draw(groups, random)
        symptoms = incidence(
            np.append(diseases.tocoo().row[causes], leaking),
            np.append(caused, leaked),
            (len(groups), self.effects.rates.shape[1]),
        )
        for matrix in (diseases, symptoms):
            matrix.data = random.random(matrix.nnz) >= self.unrecorded
            matrix.eliminate_zeros()
        return diseases, symptoms


def simulate_records(
    truth: Graph, population: Population, name: str = "simulated", seed: int = 0
) -> Records:
    """Records with a column for each concept of ``as_truth(truth, seed)``, in its order."""
    truth = as_truth(truth, seed)
    random = np.random.default_rng([seed, 2])
    world = _world(truth, population, random)
    events = _events_per_record(world, truth, population)
    patient, details = draw_visits(population, random)
    groups = 2 * age_brackets(details).codes + details["sex"].cat.codes.to_numpy()
    families = random.integers(_FAMILIES, size=population.patient_count)
    illness = _illness(population, population.patient_count, random)
    illness *= _scale(world.diseases, groups, population, random)
    size = max(1, int(_EVENTS_PER_BATCH / (events + 1)))

    def batch(first: int) -> tuple[csr_array, csr_array]:
        rows, own_random = slice(first, first + size), np.random.default_rng([seed, 3, first])
        patients = patient[rows]
        drawn = world.mentions(groups[rows], families[patients], illness[patients], own_random)
        advance(len(patients))
        return drawn

    with progress("Simulating records", population.records) as advance:
        diseases, symptoms = zip(*map_tasks(batch, range(0, len(patient), size)), strict=True)
    settings = asdict(population) | {"patients": len(illness), "truth": truth.name, "seed": seed}
    return Records(
        diseases=vstack(diseases, format="csr"),
        symptoms=vstack(symptoms, format="csr"),
        disease_names=tuple(truth.diseases["name"]),
        symptom_names=tuple(truth.symptoms["name"]),
        details=details,
        provenance=DatasetProvenance(
            name=name, format="simulation", records=len(patient), simulated=True, settings=settings
        ),
    )


def _world(truth: Graph, population: Population, random: np.random.Generator) -> _World:
    prevalence = truth.diseases["prevalence"].to_numpy()
    # Dealing the diseases out by prevalence gives families of similar weight.
    family = np.argsort(np.argsort(-prevalence, kind="stable")) % _FAMILIES
    own = np.arange(_FAMILIES)[:, None] == family
    by_family = prevalence * (1 - population.comorbidity + population.comorbidity * _FAMILIES * own)
    by_group = _demographic_ratios(len(prevalence), population.age_effect, random)
    leaks = _rate(truth.symptoms["leak"].to_numpy())
    return _World(
        diseases=_Rates((by_group[:, None] * by_family).reshape(-1, len(prevalence))),
        leaks=_Rates(leaks * _demographic_ratios(len(leaks), population.age_effect, random)),
        effects=_Rates(_rate(planted_importances(truth))),
        unrecorded=population.unrecorded,
    )


def _events_per_record(world: _World, truth: Graph, population: Population) -> float:
    """About how many events a record draws. Refuses what cannot be drawn."""
    most = (truth.diseases["prevalence"] > 0).sum() / 2
    if population.diseases_per_record > max(most, 0.5):
        raise InputError(
            f"--diseases-per-record is {population.diseases_per_record:g}, over half of the "
            f"truth's diseases. Give at most {most:g}, or use a larger graph."
        )
    caused = truth.diseases["prevalence"].to_numpy() @ world.effects.totals
    events = population.diseases_per_record * (1 + caused) + world.leaks.totals.mean()
    if events * population.records > MAX_MENTIONS:
        raise InputError(f"That makes over {MAX_MENTIONS:,} mentions. Lower --records.")
    return float(events)


def _demographic_ratios(concepts: int, effect: float, random: np.random.Generator) -> Floats:
    """Rate ratios by group and concept, with a mean of 1 over the groups."""
    bracket, sex = np.divmod(np.arange(_GROUPS), 2)
    ratios = np.exp(np.column_stack([bracket, sex]) @ random.normal(0, effect, (2, concepts)))
    return ratios / ratios.mean(axis=0)


def _illness(population: Population, patients: int, random: np.random.Generator) -> Floats:
    """Each patient's multiple of the usual rate of disease."""
    if not population.comorbidity:
        return np.ones(patients)
    variance = 3 * population.comorbidity / max(1, population.diseases_per_record) ** 0.7
    return random.gamma(1 / variance, variance, patients)


def _scale(
    diseases: _Rates, groups: Integers, population: Population, random: np.random.Generator
) -> float:
    """The multiple of the rates that gives the mean asked for, as repeats count once."""
    size = max(200, 1_000_000 // diseases.rates.shape[1])
    sources = random.choice(groups, size).astype(int) * _FAMILIES + np.arange(size) % _FAMILIES
    illness = _illness(population, size, random)
    rates = diseases.rates[sources].toarray() * (illness / illness.mean())[:, None]
    scale = 0.0
    for _ in range(8):  # Newton's method, on a concave function from below.
        absent = np.exp(-scale * rates)
        scale += (population.diseases_per_record * size - (1 - absent).sum()) / (
            rates * absent
        ).sum()
    return scale


def _rate(probabilities: Floats) -> Floats:
    return -np.log1p(-np.minimum(probabilities, 1 - 1e-9))
