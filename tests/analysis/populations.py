"""Simulated records for the tests of the analyses."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.provenance import DatasetProvenance
from hkgdb.core.records import Records, record_details
from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import random_graph


def simulated(records=20_000, diseases=30, symptoms=60, seed=1, **population):
    """The truth, and records drawn from it."""
    truth = random_graph(diseases, symptoms, seed)
    return truth, simulate_records(truth, Population(records, **population), seed=seed)


def with_copies(records, seed=0):
    """Each record a few times over, as when notes are copied forward."""
    times = np.random.default_rng(seed).geometric(0.4, len(records))
    return records.take(np.repeat(np.arange(len(records)), times))


def records_of(diseases, symptoms, **details):
    """Records from Boolean columns by name."""
    ill, felt = pd.DataFrame(diseases), pd.DataFrame(symptoms)
    return Records(
        csr_array(ill.to_numpy()),
        csr_array(felt.to_numpy()),
        tuple(ill),
        tuple(felt),
        record_details(pd.DataFrame(details, index=ill.index)),
        DatasetProvenance(name="planted", format="simulation", simulated=True),
    )
