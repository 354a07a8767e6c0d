"""What criteria ask of every document of an index, read once."""

from functools import cached_property
from weakref import proxy

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hkgdb.cohorts.boolean.coding import OBSERVATION, code_table, records_findings
from hkgdb.cohorts.index.reader import Index, per_index
from hkgdb.cohorts.ranking.filters import document_ages, patient_sexes

Mask = NDArray[np.bool_]


class Columns:
    """What is unknown is NaN."""

    def __init__(self, index: Index) -> None:
        self._index: Index = proxy(index)

    @cached_property
    def days(self) -> NDArray[np.float64]:
        """Counted from 1970."""
        days = self._index.detail("date").to_numpy().astype("datetime64[D]")
        return (days - np.datetime64(0, "D")) / np.timedelta64(1, "D")

    @cached_property
    def ages(self) -> NDArray[np.float64]:
        return document_ages(self._index).to_numpy()

    @cached_property
    def latest_ages(self) -> NDArray[np.float64]:
        """Of each patient."""
        ages = np.full(len(self._index.patient_ids), np.nan)
        np.fmax.at(ages, self._index.patients, self.ages)
        return ages

    @cached_property
    def sexes(self) -> pd.Series:
        """Of each patient."""
        return patient_sexes(self._index)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        return self._index.detail("value").to_numpy()

    @cached_property
    def types(self) -> pd.Series:
        return self._index.detail("type")

    @cached_property
    def codes(self) -> pd.Series:
        return self._index.detail("code")

    @cached_property
    def code_table(self) -> pd.DataFrame:
        return code_table(self.codes.cat.categories)

    @cached_property
    def records_findings(self) -> Mask:
        chosen = [records_findings(name) for name in self.types.cat.categories]
        return having(self.types, chosen) | self._index.is_note

    @cached_property
    def is_observation(self) -> Mask:
        return (self.types == OBSERVATION).to_numpy()


columns_of = per_index(Columns)


def having(column: pd.Series, chosen: "list[bool] | Mask | pd.Series") -> Mask:
    """The rows of a categorical column whose category is ``chosen``."""
    return np.append(np.asarray(chosen, bool), False)[column.cat.codes.to_numpy()]
