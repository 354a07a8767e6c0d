"""Age and sex: as filters on the records, and as inputs to a model."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.records import Records
from hkgdb.models.subgroups import (
    AGE_BRACKETS,
    BRACKET_STARTS,
    INDICATORS,
    SEXES,
    AgeRange,
    subgroup_filters,
)
from hkgdb.models.support import UnsupportedError


def subgroup(records: Records, age: str | None = None, sex: str | None = None) -> Records:
    """The records known to be of this age and sex."""
    for column, value in subgroup_filters(age, sex).items():
        values = records.details[column]
        if len(records) and values.isna().all():
            raise UnsupportedError(
                f"No record of {records.provenance.name!r} gives the patient's {column}. "
                f"Leave out --{column}, or ingest the data with that column."
            )
        if column == "age":
            ages = AgeRange.parse(value)
            records = records.take(values.between(ages.first, ages.last + 1, inclusive="left"))
        else:
            records = records.take(values == value)
    return records


def age_brackets(details: pd.DataFrame) -> pd.Categorical:
    """Each record's bracket; missing where its age is."""
    ages = details["age"].to_numpy(np.float32)
    reached = sum((ages >= start).view(np.int8) for start in BRACKET_STARTS)
    return pd.Categorical.from_codes(reached - 1, AGE_BRACKETS, ordered=True)


def indicators(details: pd.DataFrame) -> csr_array:
    """A 0/1 column for each of ``INDICATORS``. What is unknown sets none of them."""
    bracket, sex = age_brackets(details).codes, pd.Categorical(details["sex"], SEXES).codes
    cells = np.stack([bracket, np.where(sex < 0, sex, sex + len(AGE_BRACKETS))], axis=1).ravel()
    columns = cells[cells >= 0].astype(np.int32)
    starts = np.insert(np.cumsum(cells >= 0, dtype=np.int32)[1::2], 0, 0)
    shape = len(details), len(INDICATORS)
    return csr_array((np.ones(len(columns), bool), columns, starts), shape)


def covariates(details: pd.DataFrame) -> csr_array:
    """The ``indicators`` as inputs to a model, of records that give some."""
    matrix = indicators(details)
    if not matrix.nnz:
        raise UnsupportedError(
            "No record gives an age or a sex. Leave out --demographics, or ingest the data with "
            "those columns."
        )
    return matrix
