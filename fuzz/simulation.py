"""Any settings are refused, or give the records that they ask for."""

import struct
import warnings

from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import random_graph

_SETTINGS = struct.Struct("<4b4e")
SEEDS = [
    _SETTINGS.pack(6, 9, 100, 20, 1.25, 0.4, 0.3, 0),
    _SETTINGS.pack(1, 1, 1, 1, 0.5, 0.94, 2, 0.98),
    _SETTINGS.pack(100, 2, 50, 0, 50, 0, 0, 0.5),
]


def one_input(data: bytes) -> None:
    settings = _SETTINGS.unpack_from(data.ljust(_SETTINGS.size, b"\0"))
    diseases, symptoms, count, patients, *rates = settings
    population = Population(count, patients or None, *rates)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        records = simulate_records(random_graph(diseases, symptoms), population)
    assert records.diseases.shape == (count, diseases)
    assert records.symptoms.shape == (count, symptoms)
    assert records.details["patient_id"].nunique() == population.patient_count
    assert records.details["date"].dt.year.between(2010, 2019).all()
