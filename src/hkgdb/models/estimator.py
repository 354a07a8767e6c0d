"""What all learners share: scikit-learn's conventions, without the second it takes to import."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, issparse

from hkgdb.core.arrays import Booleans, Floats
from hkgdb.core.concepts import Kind
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.provenance import Score
from hkgdb.core.scores import UNSTATED_SCORE
from hkgdb.models.absence import Absences
from hkgdb.models.support import MAX_PAIRS

Columns = dict[str, NDArray[Any]]


@dataclass(eq=False)
class Estimator(ABC):
    """A learner. A subclass is a dataclass of its settings, and implements ``_importances``.

    After ``fit``, ``edges_`` is a sparse matrix of importances, with a row per disease and a
    column per symptom. Zero means that the pair has no edge.
    """

    name: ClassVar[str]
    importance: ClassVar[str]  # What the score means, in words.
    score: ClassVar[Score] = UNSTATED_SCORE
    takes_covariates: ClassVar[bool] = False
    sparse: ClassVar[bool] = False  # Whether it never holds a number for every pair.
    chosen: ClassVar[tuple[str, ...]] = ()  # Its columns that hold settings found by a search.
    predicts: ClassVar[Kind | None] = None  # The concepts that each have such a search.

    def fit(
        self, diseases: Any, symptoms: Any, covariates: Any = None, excluded: Any = None
    ) -> Self:
        """Learn from 0/1 matrices, sparse or dense, with one row per record.

        Covariates, such as age brackets, are inputs beside the diseases that yield no edges.
        ``excluded`` has the symptoms that were looked for and not found.
        """
        inputs = _binary("diseases", diseases)
        records, self.n_diseases_ = inputs.shape
        if covariates is not None:
            if not self.takes_covariates:
                raise InputError(
                    f"{self.name} takes no demographics or other covariates. "
                    "Leave them out, or use noisy_or or a causal model."
                )
            inputs = hstack([inputs, _binary("covariates", covariates, records)], format="csr")
        symptoms = _binary("symptoms", symptoms, records)
        if not self.sparse and self.n_diseases_ * symptoms.shape[1] > MAX_PAIRS:
            raise InputError(
                f"{self.n_diseases_:,} diseases and {symptoms.shape[1]:,} symptoms make more than "
                f"the {MAX_PAIRS:,} pairs that {self.name} can hold. Use a noisy-OR model, or "
                "raise --min-disease-records or --min-symptom-records."
            )
        if excluded is not None:
            excluded = _binary("excluded symptoms", excluded, records)
        self.absences_ = Absences.of(symptoms, excluded)
        self.edges_ = csr_array(self._importances(inputs, symptoms))
        return self

    @property
    def importances_(self) -> Floats:
        """``edges_`` as a dense array."""
        return self.edges_.toarray()

    @abstractmethod
    def _importances(self, inputs: csr_array, symptoms: csr_array) -> Floats | csr_array:
        """Fit. The first ``n_diseases_`` inputs are the diseases, and the rest are covariates."""

    def disease_columns(self) -> Columns:
        """Fitted values and chosen settings for the graph's diseases."""
        return self._searched("disease")

    def symptom_columns(self) -> Columns:
        """Fitted values and chosen settings for the graph's symptoms."""
        return self._searched("symptom")

    def _searched(self, kind: Kind) -> Columns:
        names = (*self.chosen, "cv_auroc") if kind == self.predicts else ()
        return {name: getattr(self, f"{name}_") for name in names}

    def settings(self) -> dict[str, Any]:
        """The settings as plain values, for the provenance."""
        return {key: value for key, value in self.get_params().items() if key != "seed"}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        for key, value in params.items():
            if key not in self.get_params():
                raise NotFoundError.among(f"setting of {self.name}", key, self.get_params())
            setattr(self, key, value)
        return self


def _binary(what: str, values: Any, records: int | None = None) -> csr_array:
    values = values if issparse(values) else np.asarray(values)
    if values.ndim != 2 or 0 in values.shape or records not in (None, values.shape[0]):
        raise InputError(
            f"The {what} have shape {values.shape}. Give a matrix with at least one column, and "
            "a row for each record, as many as the other matrices have."
        )
    matrix = csr_array(values if issparse(values) else _dense_binary(what, values))
    if not (matrix.dtype == bool and matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.data = _dense_binary(what, matrix.data)
        matrix.eliminate_zeros()
    return matrix


def _dense_binary(what: str, values: NDArray[Any]) -> Booleans:
    if not ((values == 0) | (values == 1)).all():
        raise InputError(f"The {what} hold values other than 0 and 1. Give 1 for a mention.")
    return values.astype(bool)
