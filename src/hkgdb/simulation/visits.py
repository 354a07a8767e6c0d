"""Simulated patients, and when they come."""

import numpy as np
import pandas as pd
import pyarrow as pa

from hkgdb.core.arrays import Integers
from hkgdb.core.records import DETAILS
from hkgdb.simulation.population import Population

_FIRST_DAY = np.datetime64("2010-01-01")
_DAYS = 3652
_NEW_EPISODE = 0.2  # The paper has 1,481,283 episodes in 7,401,040 notes.


def draw_visits(
    population: Population, random: np.random.Generator
) -> tuple[Integers, pd.DataFrame]:
    """Each record's patient as a number, and its details. A patient's records are adjacent."""
    patients = population.patient_count
    appetite = random.exponential(size=patients)
    visits = 1 + random.multinomial(population.records - patients, appetite / appetite.sum())
    patient = np.repeat(np.arange(patients, dtype=np.int32), visits)
    days = _days(visits, random)
    first_age = (100 * random.beta(1.5, 1.8, patients)).astype(np.float32)
    elapsed = days - np.repeat(days[np.cumsum(visits) - visits], visits)
    female_or_male = (random.random(patients) > 0.55).astype(np.int8)
    details = {
        "record_id": _ids(np.arange(population.records, dtype=np.int32)),
        "patient_id": _ids(patient),
        "date": (_FIRST_DAY + days).astype("datetime64[s]"),
        "age": np.floor(first_age[patient] + elapsed.astype(np.float32) / 365.25),
        "sex": pd.Categorical.from_codes(female_or_male[patient], dtype=DETAILS["sex"]),
    }
    return patient, pd.DataFrame(details, copy=False)


def _days(visits: Integers, random: np.random.Generator) -> Integers:
    """Runs of records days apart, with months between the runs, all within ten years."""
    days = random.exponential(3, visits.sum())
    pauses = random.random(len(days), dtype=np.float32) < _NEW_EPISODE
    days[pauses] = 32 + random.exponential(90, pauses.sum())
    np.cumsum(days, out=days)
    ends = np.cumsum(visits)
    days -= np.repeat(days[ends - visits], visits)
    spans = np.maximum(days[ends - 1], 1)
    fitted = np.minimum(spans, _DAYS - 1)
    days *= np.repeat(fitted / spans, visits)
    days += np.repeat(random.uniform(0, _DAYS - fitted), visits)
    return days.astype(np.int32)


def _ids(numbers: Integers) -> pd.Series:
    return pd.Series(pa.array(numbers + 1).cast(pa.large_string()), dtype="str")
