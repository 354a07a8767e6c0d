"""How much less the records say than their number suggests, as factors on a variance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hkgdb.compute.kernels import kernel
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.records import Records, column_counts
from hkgdb.models.counting import Rows, rows_of, values_at
from hkgdb.models.tasks import balanced_blocks, dense_blocks
from hkgdb.privacy.patients import patient_numbers

_NEIGHBOURS = 40


class PairSums(NamedTuple):
    """By pair of concept and disease, over the records with both: their number, and sums of terms.

    design_effect:
        For the sum of terms over all the disease's records: the squares of the patients' totals
        over the squares of the terms. It is 1 when a patient's records are unrelated, and their
        number when they are copies. It is never below 1.
    """

    both: Floats
    terms: Floats
    squares: Floats
    design_effect: Floats


@dataclass(frozen=True, eq=False)
class Histories:
    """Each record's diseases and patient.

    ``recurrences`` has, for each entry of ``diseases``, the patient's other records with it.
    """

    diseases: csr_array
    patients: Integers
    recurrences: Integers
    records: Integers  # By disease.
    record_pairs: Floats  # By disease: the ordered pairs of its records that share a patient.

    @classmethod
    def of(cls, records: Records) -> "Histories":
        diseases, patients = records.diseases, patient_numbers(records)
        owners = np.repeat(patients, np.diff(diseases.indptr))
        keys = owners.astype(np.int64) * diseases.shape[1] + diseases.indices
        _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
        recurrences = (counts - 1).astype(np.int32)[places]
        pairs = np.bincount(diseases.indices, recurrences, diseases.shape[1]).astype(float)
        return cls(diseases, patients, recurrences, column_counts(diseases), pairs)

    def blocks_of(self, concepts: csr_array) -> Iterator[tuple[slice, csr_array]]:
        """A few concepts at a time, each as a row that lists its records patient by patient."""
        order = np.argsort(self.patients, kind="stable").astype(np.int32)
        mentions = concepts[order].T.tocsr()
        for block in balanced_blocks(mentions.indptr):
            part = mentions[block]
            yield block, csr_array((part.data, order[part.indices], part.indptr), part.shape)

    def sums(
        self, mentions: csr_array, values: Floats, offset: float, pairs: csr_array
    ) -> PairSums:
        """For the cells of ``pairs``, which has a row per concept and a column per disease.

        A record's term is its value less ``offset``. One without the concept has value 0.
        """
        sums = np.zeros((pairs.nnz, 4))
        own = rows_of(self.diseases), self.recurrences, self.patients, len(self.records)
        _add_terms(own, rows_of(mentions), rows_of(pairs), values, float(offset), sums)
        both, terms, squares, products = sums.T
        apart = squares + offset**2 * (self.records[pairs.indices] - both)
        shared = products + offset**2 * self.record_pairs[pairs.indices]
        excess = np.divide(shared, apart, out=np.zeros_like(apart), where=apart > 1e-9)
        return PairSums(both, terms, squares, 1 + np.maximum(excess, 0))


def overlap_effects(together: csr_array, records: int) -> Floats:
    """Each input's variance inflation factor: huge where the others determine it.

    The others are those that it is most correlated with.
    """
    counts = together.diagonal().astype(float)
    variances = counts * (1 - counts / records)
    size, effects = min(_NEIGHBOURS + 1, len(counts)), []
    for block in dense_blocks(len(counts), max(len(counts), size**2)):
        covariances = together[block].toarray() - np.outer(counts[block], counts / records)
        closeness = covariances**2 / np.maximum(variances, 1e-9)
        np.fill_diagonal(closeness[:, block], np.inf)
        near = np.argpartition(-closeness, (0, size - 1))[:, :size]
        rows, columns = np.broadcast_arrays(near[:, :, None], near[:, None, :])
        shared = values_at(together, (rows.ravel(), columns.ravel())).reshape(rows.shape)
        # The small ridge lets indicators that add up to one, such as the sexes, stand together.
        local = shared - counts[rows] * counts[columns] / records + 1e-6 * np.eye(size)
        effects.append(np.linalg.solve(local, np.eye(size)[0])[:, 0])
    return np.maximum(np.concatenate(effects) * variances, 1)


@kernel
def _add_terms(
    histories: tuple[Rows, Integers, Integers, int],
    mentions: Rows,
    pairs: Rows,
    values: Floats,
    offset: float,
    sums: Floats,
) -> None:
    """Over the pairs of a patient's records, (a - c)(b - c) = ab - c(a + b) + c^2.

    The last of the four sums gets all of that but c^2.
    """
    (starts, diseases), recurrences, patients, disease_count = histories
    (concept_starts, records), (pair_starts, paired) = mentions, pairs
    latest, earlier = np.full(len(sums), -1), np.empty(len(sums))
    places = np.full(disease_count, -1)
    for concept in range(len(concept_starts) - 1):
        first = np.int64(pair_starts[concept])
        for pair in range(first, np.int64(pair_starts[concept + 1])):
            places[paired[pair]] = pair
        for mention in range(concept_starts[concept], concept_starts[concept + 1]):
            record, value = records[mention], values[mention]
            patient, term = patients[record], value - offset
            for entry in range(starts[record], starts[record + 1]):
                pair = places[diseases[entry]]
                if pair < first:  # An earlier concept's, or none.
                    continue
                before = earlier[pair] if latest[pair] == patient else 0.0
                latest[pair], earlier[pair] = patient, before + value
                sums[pair, 0] += 1
                sums[pair, 1] += term
                sums[pair, 2] += term * term
                sums[pair, 3] += 2 * value * (before - offset * recurrences[entry])
