import pytest

from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import random_graph


@pytest.fixture(scope="session")
def small_records():
    """4,000 simulated records of 16 diseases and 12 symptoms."""
    truth = random_graph(16, 12, symptoms_per_disease=0.6)
    return simulate_records(truth, Population(4000, diseases_per_record=2), "small")


@pytest.fixture
def xy(small_records):
    return small_records.diseases.toarray(), small_records.symptoms.toarray()
