"""Age and sex: as filters on the records, and as inputs to a model."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import SEX_NAMES
from hkgdb.core.errors import InputError
from hkgdb.core.records import Records
from hkgdb.models.support import UnsupportedError

AGE_BRACKETS = ("under 21", "21-44", "45-64", "65-84", "85+")
BRACKET_STARTS = (0, 21, 45, 65, 85)
_SEXES = ("female", "male")
INDICATORS = (*AGE_BRACKETS, *_SEXES)


@dataclass(frozen=True)
class AgeRange:
    """Ages in completed years, from ``first`` to ``last`` inclusive."""

    first: int
    last: float

    @classmethod
    def parse(cls, text: str) -> "AgeRange":
        """Read ``21-44``, ``85+``, ``under 21`` or ``40``.

        >>> str(AgeRange.parse("<21")), str(AgeRange.parse("18 to 64"))
        ('under 21', '18-64')
        """
        typed = name_key(str(text)).replace(" ", "")
        if (under := re.fullmatch(r"(?:under[-_]?|<)(\d{1,4})", typed)) and int(under[1]):
            return cls(0, int(under[1]) - 1)
        if over := re.fullmatch(r"(\d{1,3})(?:\+|-|plus)|>=(\d{1,3})", typed):
            return cls(int(over[1] or over[2]), math.inf)
        span = re.fullmatch(r"(\d{1,3})(?:(?:-|to)(\d{1,3}))?", typed)
        if span and int(span[1]) <= int(span[2] or span[1]):
            return cls(int(span[1]), int(span[2] or span[1]))
        raise InputError(f"--age is {text!r}. Give years such as 21-44, 85+ or 'under 21'.")

    def __str__(self) -> str:
        if self.last == math.inf:
            return f"{self.first}+"
        return f"{self.first}-{self.last}" if self.first else f"under {self.last + 1}"


def subgroup_filters(age: str | None = None, sex: str | None = None) -> dict[str, str]:
    """The filters that are set, each in its one spelling."""
    filters = {} if age is None else {"age": str(AgeRange.parse(age))}
    if sex is None:
        return filters
    if name_key(sex) not in SEX_NAMES:
        raise InputError(f"--sex is {sex!r}. Give female or male.")
    return filters | {"sex": SEX_NAMES[name_key(sex)]}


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
    bracket, sex = age_brackets(details).codes, pd.Categorical(details["sex"], _SEXES).codes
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
