"""Associations that fade once the other diseases, age and sex are accounted for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtr

from hkgdb.analysis.adjustment import Fit
from hkgdb.analysis.discoveries import FALSE_DISCOVERY_RATE, MIN_COOCCURRENCES, q_values
from hkgdb.core.arrays import Booleans, Floats
from hkgdb.core.records import Records, column_counts
from hkgdb.models.counting import cooccurrences
from hkgdb.models.demographics import AGE_BRACKETS

FADED_BELOW = 0.25


class Explanations(NamedTuple):
    """By disease and symptom. ``explained_by`` is a disease, "age" or "sex", or else None."""

    crude_importance: Floats
    explained_by: NDArray[np.object_]


def explanations(records: Records, adjusted: Fit) -> Explanations:
    """A pair fades if it is clearly associated, and keeps under a quarter of its crude importance.

    An input explains as much hazard as it has, times how much commoner it is with the disease
    than without.
    """
    crude, associated = _crude_importances(records.diseases, records.symptoms)
    diseases, counts = len(crude), np.diag(adjusted.together)
    faded = associated & (adjusted.importances[:diseases] < FADED_BELOW * crude)
    hazards = -np.log1p(-np.minimum(adjusted.importances, 0.999))
    # Each disease is a group of inputs by itself; the brackets are one, and so are the sexes.
    groups = np.append(np.arange(diseases + 1), diseases + len(AGE_BRACKETS))
    groups = groups[groups < len(counts)]
    found = np.full(faded.shape, -1)
    for disease in np.flatnonzero(faded.any(axis=1)):
        with_it, count = adjusted.together[disease], counts[disease]
        excess = with_it / count - (counts - with_it) / (len(records) - count)
        excess[disease] = 0
        shares = np.add.reduceat(excess[:, None] * hazards[:, faded[disease]], groups)
        found[disease, faded[disease]] = np.where(shares.max(axis=0) > 0, shares.argmax(axis=0), -1)
    names = np.array([*records.disease_names, "age", "sex", None], dtype=object)
    return Explanations(crude, names[found])


def _crude_importances(diseases: csr_array, symptoms: csr_array) -> tuple[Floats, Booleans]:
    """Noisy-OR's importance were each disease the only one, and whether it is clearly above 0."""
    both = cooccurrences(diseases, symptoms)
    total, exposed = diseases.shape[0], column_counts(diseases)[:, None]
    having = column_counts(symptoms)
    overall = having / total
    rest = np.maximum(total - exposed, 1)
    with_it, without = both / np.maximum(exposed, 1), (having - both) / rest
    variance = overall * (1 - overall) * (1 / np.maximum(exposed, 1) + 1 / rest)
    tested = (both >= MIN_COOCCURRENCES) & (variance > 0) & (exposed < total)
    p_values = np.where(tested, ndtr((without - with_it) / np.sqrt(variance + ~tested)), 1)
    crude = (with_it - without) / np.maximum(1 - without, 1e-12)
    return crude, q_values(p_values) <= FALSE_DISCOVERY_RATE
