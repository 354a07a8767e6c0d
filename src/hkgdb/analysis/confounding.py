"""Associations that fade once the other diseases, age and sex are accounted for."""

from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hkgdb.analysis.adjustment import Fit
from hkgdb.analysis.discoveries import (
    FALSE_DISCOVERY_RATE,
    MIN_COOCCURRENCES,
    normal_p_values,
    q_values,
)
from hkgdb.core.arrays import Floats
from hkgdb.core.records import Records, column_counts
from hkgdb.models.counting import Pairs, cooccurrences, mapped, pairs_of, values_at, with_values
from hkgdb.models.subgroups import AGE_BRACKETS
from hkgdb.models.tasks import dense_blocks

FADED_BELOW = 0.25


class Explanations(NamedTuple):
    """The ``pairs`` of disease and symptom that fade, each by a disease, "age" or "sex"."""

    pairs: Pairs
    crude_importance: Floats
    adjusted_importance: Floats
    explained_by: NDArray[np.object_]


def explanations(records: Records, adjusted: Fit) -> Explanations:
    """A pair fades if it is clearly associated, and keeps under a quarter of its crude importance.

    An input explains as much hazard as it has, times how much commoner it is with the disease
    than without.
    """
    associated = _crude_importances(records.diseases, records.symptoms)
    remaining = values_at(adjusted.importances, pairs_of(associated))
    faded = with_values(associated, associated.data * (remaining < FADED_BELOW * associated.data))
    diseases, counts = faded.shape[0], adjusted.together.diagonal()
    hazards = mapped(lambda chance: -np.log1p(-np.minimum(chance, 0.999)), adjusted.importances)
    hazards = hazards.T.tocsr()
    # Each disease is a group of inputs by itself; the brackets are one, and so are the sexes.
    groups = np.append(np.arange(diseases + 1), diseases + len(AGE_BRACKETS))
    groups = groups[groups < len(counts)]
    found, (rows, columns) = np.full(faded.nnz, -1), pairs_of(faded)
    for block in dense_blocks(faded.nnz, len(counts)):
        own, places = np.unique(rows[block], return_inverse=True)
        with_it, count = adjusted.together[own].toarray(), counts[own, None]
        excess = with_it / count - (counts - with_it) / (len(records) - count)
        excess[np.arange(len(own)), own] = 0
        shares = np.add.reduceat(hazards[columns[block]].toarray() * excess[places], groups, axis=1)
        found[block] = np.where(shares.max(axis=1) > 0, shares.argmax(axis=1), -1)
    explained = with_values(faded, faded.data * (found >= 0))
    names = np.array([*records.disease_names, "age", "sex"], dtype=object)[found[found >= 0]]
    pairs = pairs_of(explained)
    return Explanations(pairs, explained.data, values_at(adjusted.importances, pairs), names)


def _crude_importances(diseases: csr_array, symptoms: csr_array) -> csr_array:
    """Noisy-OR's importance were each disease the only one, where it is clearly above 0."""
    both = cooccurrences(diseases, symptoms)
    both = with_values(both, both.data * (both.data >= MIN_COOCCURRENCES))
    rows, columns = pairs_of(both)
    total, exposed = diseases.shape[0], column_counts(diseases)[rows]
    having = column_counts(symptoms)[columns]
    overall, rest = having / total, np.maximum(total - exposed, 1)
    with_it, without = both.data / exposed, (having - both.data) / rest
    variance = overall * (1 - overall) * (1 / exposed + 1 / rest)
    tested = (variance > 0) & (exposed < total)
    p_values = np.where(
        tested, normal_p_values((with_it - without) / np.sqrt(variance + ~tested)), 1
    )
    crude = (with_it - without) / np.maximum(1 - without, 1e-12)
    return with_values(both, crude * (q_values(p_values, prod(both.shape)) <= FALSE_DISCOVERY_RATE))
