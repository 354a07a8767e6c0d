"""How much less the records say than their number suggests, as factors on a variance."""

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.records import Records, incidence
from hkgdb.models.estimator import Floats, Integers, cooccurrences


def patient_numbers(records: Records) -> Integers | None:
    """A number per patient; None if nobody has two records. A record with no id stands alone."""
    numbers, patients = records.details["patient_id"].factorize()
    unknown = numbers < 0
    numbers[unknown] = len(patients) + np.arange(unknown.sum())
    return None if len(patients) + unknown.sum() == len(records) else numbers


def patient_effects(
    diseases: csr_array, values: csr_array, offset: float, patients: Integers | None
) -> Floats:
    """The design effect of a sum of ``values - offset``, per column, over each disease's records.

    It is the sum of squares of the patients' totals over that of the records' terms: 1 when a
    patient's records are unrelated, and their number when they are copies. It is never below 1.
    """
    effects = np.ones((diseases.shape[1], values.shape[1]))
    if patients is None:
        return effects
    by_disease = diseases.tocsc()
    for disease, rows in enumerate(np.split(by_disease.indices, by_disease.indptr[1:-1])):
        _, patient, visits = np.unique(patients[rows], return_inverse=True, return_counts=True)
        own = values[rows]
        totals = incidence(patient, np.arange(len(rows)), (len(visits), len(rows))) @ own
        apart = _squares(own, np.full(len(rows), offset))
        together = _squares(totals, visits * offset)
        np.divide(together, apart, out=effects[disease], where=apart > 1e-9)
    return np.maximum(effects, 1)


def overlap_effects(inputs: csr_array) -> Floats:
    """Each input's variance inflation factor: huge where the others determine it."""
    together = cooccurrences(inputs, inputs).astype(float)
    counts = np.diag(together)
    covariance = together - np.outer(counts, counts) / inputs.shape[0]
    # The small ridge lets indicators that add up to one, such as the sexes, stand together.
    inverse = np.linalg.inv(covariance + 1e-6 * np.eye(len(counts)))
    return np.maximum(np.diag(inverse) * np.diag(covariance), 1)


def _squares(values: csr_array, offsets: Floats) -> Floats:
    """Per column, the sum over rows of (value - the row's offset) squared."""
    squares = np.bincount(values.indices, values.data**2, values.shape[1])
    return squares - 2 * (offsets @ values) + offsets @ offsets
