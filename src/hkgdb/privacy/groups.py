"""The patients in the groups into which concepts part the records.

A concept makes two groups, and a pair four: with both ends, with either alone, and with neither.
What matters is the ``fewest`` patients in any of them that is not empty.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.arrays import Integers
from hkgdb.core.records import column_counts, incidence


@dataclass(frozen=True, eq=False)
class Groups:
    """``totals`` counts each patient's records with each concept, and ``sizes`` all of them.

    By concept, ``ever`` counts the patients who have it in any record, and ``always`` in all.
    """

    mentions: csr_array
    patients: Integers
    sizes: Integers
    totals: csr_array
    records: Integers
    ever: Integers
    always: Integers

    @classmethod
    def of(cls, mentions: csr_array, patients: Integers) -> "Groups":
        """``patients`` has a number for each record's."""
        _, owners, sizes = np.unique(patients, return_inverse=True, return_counts=True)
        totals = by_patient(owners, mentions)
        counts = column_counts(mentions), column_counts(totals), _rows_equal_to(totals, sizes)
        return cls(mentions, owners, sizes, totals, *counts)

    @property
    def fewest(self) -> Integers:
        """By concept."""
        return _fewest(self.ever, len(self.sizes) - self.always)

    def pairs_with(self, others: "Groups") -> tuple[csr_array, Integers]:
        """The records with each concept and each of ``others``, and each entry's ``fewest``."""
        by_concept = self.mentions.T.tocsr()
        pairs = (by_concept.astype(np.int32) @ others.mentions).sorted_indices()
        if len(self.sizes) == len(self.patients):
            both, first = pairs.data, np.repeat(self.records, np.diff(pairs.indptr))
            second = others.records[pairs.indices]
            neither = len(self.patients) - first - second + both
            return pairs, _fewest(both, first - both, second - both, neither)
        fewest = np.zeros(pairs.nnz, np.int64)
        for concept in np.flatnonzero(np.diff(pairs.indptr)):
            rows, entries = (slice(*m.indptr[concept : concept + 2]) for m in (by_concept, pairs))
            fewest[entries] = others._beside(by_concept.indices[rows])[pairs.indices[entries]]
        return pairs, fewest

    def _beside(self, rows: Integers) -> Integers:
        """``fewest`` for the pair of each concept with another, which just these records have."""
        ill, owners, ill_records = np.unique(
            self.patients[rows], return_inverse=True, return_counts=True
        )
        sizes, totals = self.sizes[ill], self.totals[ill]
        both = by_patient(owners, self.mentions[rows])
        alone, well_records = totals - both, sizes - ill_records
        # The patients whose every record has one end or the other.
        filled = self.always - _rows_equal_to(totals, sizes)
        filled += np.sum(well_records == 0) + _rows_equal_to(alone, well_records)
        return _fewest(
            column_counts(both),
            len(ill) - _rows_equal_to(both, ill_records),
            self.ever - column_counts(totals) + column_counts(alone),
            len(self.sizes) - filled,
        )


def by_patient(patients: Integers, mentions: csr_array) -> csr_array:
    """How many of each patient's records have each concept."""
    shape = int(patients.max(initial=-1)) + 1, len(patients)
    return incidence(patients, np.arange(len(patients)), shape).astype(np.int32) @ mentions


def _rows_equal_to(counts: csr_array, wanted: Integers) -> Integers:
    """By column, the rows whose count is not zero, and is the one that the row wants."""
    equal = counts.data == np.repeat(wanted, np.diff(counts.indptr))
    return np.bincount(counts.indices[equal], minlength=counts.shape[1])


def _fewest(*groups: Integers) -> Integers:
    sizes = np.stack(groups)
    return np.where(sizes > 0, sizes, sizes.max(axis=0)).min(axis=0)
