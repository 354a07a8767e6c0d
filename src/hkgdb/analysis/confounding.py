"""Associations that fade once the other diseases, age and sex are accounted for."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtr

from hkgdb.analysis.discoveries import FALSE_DISCOVERY_RATE, MIN_COOCCURRENCES, q_values
from hkgdb.core.records import column_counts
from hkgdb.models.estimator import Floats, Integers, cooccurrences

FADED_BELOW = 0.25


def crude_importances(diseases: csr_array, symptoms: csr_array) -> tuple[Floats, NDArray[np.bool_]]:
    """Noisy-OR's importance were each disease the only one, and whether it is clearly above 0."""
    both = cooccurrences(diseases, symptoms)
    total, exposed = diseases.shape[0], column_counts(diseases)[:, None]
    overall = column_counts(symptoms) / total
    rest = np.maximum(total - exposed, 1)
    with_it, without = both / np.maximum(exposed, 1), (column_counts(symptoms) - both) / rest
    variance = overall * (1 - overall) * (1 / np.maximum(exposed, 1) + 1 / rest)
    tested = (both >= MIN_COOCCURRENCES) & (variance > 0) & (exposed < total)
    p_values = np.where(tested, ndtr((without - with_it) / np.sqrt(variance + ~tested)), 1)
    crude = (with_it - without) / np.maximum(1 - without, 1e-12)
    return crude, q_values(p_values) <= FALSE_DISCOVERY_RATE


def explanations(
    inputs: csr_array, symptoms: csr_array, adjusted: Floats, groups: Integers, diseases: int
) -> Integers:
    """For each disease and symptom, the group of inputs that explains the pair away, or -1.

    ``adjusted`` is the noisy-OR fit on all ``inputs``. A pair fades if it is clearly associated
    and keeps less than a quarter of its crude importance. An input explains as much hazard as it
    has, times how much commoner it is with the disease than without.
    """
    crude, associated = crude_importances(inputs[:, :diseases], symptoms)
    faded = associated & (adjusted[:diseases] < FADED_BELOW * crude)
    together = cooccurrences(inputs, inputs)
    counts = np.diag(together)
    hazards = -np.log1p(-np.minimum(adjusted, 0.999))
    members = np.arange(groups.max() + 1)[:, None] == groups
    explained = np.full(faded.shape, -1)
    for disease in np.flatnonzero(faded.any(axis=1)):
        with_it, count = together[disease], counts[disease]
        excess = with_it / count - (counts - with_it) / (inputs.shape[0] - count)
        excess[disease] = 0
        shares = members @ (excess[:, None] * hazards[:, faded[disease]])
        explained[disease, faded[disease]] = np.where(
            shares.max(axis=0) > 0, shares.argmax(axis=0), -1
        )
    return explained
