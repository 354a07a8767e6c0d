"""Patient records as two sparse 0/1 matrices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:  # What only reads or finds text does not wait for SciPy.
    from scipy.sparse import csr_array

    from hkgdb.core.provenance import DatasetProvenance

DETAILS = {
    "record_id": "str",
    "patient_id": "str",
    "date": "datetime64[s]",
    "age": "float32",
    "sex": pd.CategoricalDtype(["female", "male"]),
}
_STEP = 1 << 17


@dataclass(frozen=True, eq=False)
class Records:
    """One row per record, whether or not it mentions anything.

    ``diseases`` and ``symptoms`` are Boolean, with sorted indices and a column per name.
    ``details`` has every column of ``DETAILS``; what is unknown is missing. ``excluded``, if any,
    has the symptoms that a code or a table says were looked for and not found.
    """

    diseases: csr_array
    symptoms: csr_array
    disease_names: tuple[str, ...]
    symptom_names: tuple[str, ...]
    details: pd.DataFrame
    provenance: DatasetProvenance
    excluded: csr_array | None = None
    excluded_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.diseases.shape[0]

    def take(self, rows: ArrayLike) -> Records:
        """The records at these positions, or where this mask is true."""
        positions = np.arange(len(self))[np.asarray(rows, dtype=None if np.size(rows) else int)]
        return replace(
            self,
            diseases=self.diseases[positions],
            symptoms=self.symptoms[positions],
            excluded=None if self.excluded is None else self.excluded[positions],
            details=self.details.iloc[positions].reset_index(drop=True),
        )

    def with_concepts(self, diseases: Sequence[int], symptoms: Sequence[int]) -> Records:
        """All records, with only the columns at these positions."""
        return replace(
            self,
            diseases=self.diseases[:, diseases].sorted_indices(),
            symptoms=self.symptoms[:, symptoms].sorted_indices(),
            disease_names=tuple(self.disease_names[i] for i in diseases),
            symptom_names=tuple(self.symptom_names[i] for i in symptoms),
        )


def record_details(
    columns: pd.DataFrame | Mapping[str, Any], labels: pd.Index | None = None
) -> pd.DataFrame:
    """Whichever detail columns a source has, completed and typed as ``Records`` holds them."""
    index = pd.RangeIndex(len(columns)) if labels is None else labels
    typed = {
        name: pd.array(columns[name], type, copy=False)
        if name in columns
        else pd.array([None], type).repeat(len(index))
        for name, type in DETAILS.items()
    }
    return pd.DataFrame(typed, index, copy=False)


def incidence(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """The Boolean matrix that is true at each (row, column), however often it is given."""
    from scipy.sparse import csr_array

    places = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    return csr_array((np.ones(len(places[0]), dtype=bool), places), shape=shape)


def column_counts(matrix: csr_array) -> NDArray[np.int64]:
    """How many records mention each concept."""
    counts = np.zeros(matrix.shape[1], np.int64)
    for start in range(0, matrix.nnz, _STEP):  # NumPy widens what it counts, so a part at a time.
        counts += np.bincount(matrix.indices[start : start + _STEP], minlength=len(counts))
    return counts
