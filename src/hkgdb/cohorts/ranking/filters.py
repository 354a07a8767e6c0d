"""Which documents count, by the patient's age and sex and the document's date."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.demographics import SEX_NAMES
from hkgdb.core.errors import InputError

_DAY = "datetime64[D]"


@dataclass(frozen=True)
class Filters:
    """Every limit is inclusive. A document for which the value is unknown does not pass."""

    min_age: float | None = None
    max_age: float | None = None
    sex: str | None = None
    since: str | date | None = None
    until: str | date | None = None

    def allowed(self, index: Index) -> NDArray[np.bool_] | None:
        """A mask of the documents, or None if there is no filter."""
        masks = []
        if self.min_age is not None or self.max_age is not None:
            masks.append(self._by_age(index))
        if self.sex is not None:
            masks.append(self._by_sex(index, self.sex))
        if self.since is not None or self.until is not None:
            masks.append(self._by_date(index))
        return np.logical_and.reduce(masks) if masks else None

    def _by_age(self, index: Index) -> NDArray[np.bool_]:
        youngest = 0 if self.min_age is None else self.min_age
        oldest = math.inf if self.max_age is None else self.max_age
        if not 0 <= youngest <= oldest:
            raise InputError("No age lies between --min-age and --max-age. Give years, from 0 up.")
        ages = columns_of(index).ages
        _need(index, "age", ~np.isnan(ages))
        # Someone of 65 and a half is 65.
        counted = np.floor(ages) if float(oldest).is_integer() else ages
        return (ages >= youngest) & (counted <= oldest)

    def _by_sex(self, index: Index, text: str) -> NDArray[np.bool_]:
        if not (sex := SEX_NAMES.get(text.strip().lower())):
            raise InputError(f"--sex is {text!r}. Give female or male.")
        sexes = columns_of(index).sexes
        _need(index, "sex", sexes != "")
        return (sexes == sex)[index.patients]

    def _by_date(self, index: Index) -> NDArray[np.bool_]:
        first = _period("since", self.since or date.min).astype(_DAY)
        last = (_period("until", self.until or date.max) + 1).astype(_DAY) - 1
        if first > last:
            raise InputError("--since is later than --until. Swap them.")
        days = columns_of(index).days
        _need(index, "date", ~np.isnan(days))
        return (days >= first.astype(int)) & (days <= last.astype(int))


def _need(index: Index, what: str, known: NDArray[np.bool_]) -> None:
    if len(known) and not known.any():
        raise InputError(
            f"No document in the index {index.name!r} states the {what}. Drop that filter."
        )


def _period(option: str, value: str | date) -> np.datetime64:
    """A year, a month or a day, whichever is written."""
    if isinstance(value, date):
        return np.datetime64(value.isoformat()[:10])
    if re.fullmatch(r"(19|20)\d\d(-\d\d){0,2}", value):
        with suppress(ValueError):
            return np.datetime64(value)
    import pandas as pd

    from hkgdb.loaders.tables.dates import DateReader

    read = DateReader()(pd.Series([value.strip()], dtype="str"))
    if read.isna().all():
        raise InputError(
            f"--{option} is {value!r}, which is no clear date. Write it like 2024-01-31."
        )
    if longer := re.fullmatch(r"\d{4}([-/.]\d\d?)?", value.strip()):
        return read.to_numpy()[0].astype("datetime64[M]" if longer[1] else "datetime64[Y]")
    return read.to_numpy()[0].astype(_DAY)
