"""Rows of text from a user's file, with typed views that name the line of a bad cell."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import MAX_AGE, SEX_NAMES
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.tables.dates import DateReader
from hkgdb.loaders.tables.numbers import parse_ages, parse_numbers

MISSING = ("", "-", ".", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "unknown")
SEXES = {
    **SEX_NAMES,
    **dict.fromkeys(("other", "o", "u", "x", "nonbinary", "non-binary", *MISSING)),
    **dict.fromkeys(("unk", "unknown/invalid", "undifferentiated", "ambiguous", "intersex")),
    **dict.fromkeys(("not specified", "unspecified", "not stated", "not recorded", "not known")),
    **dict.fromkeys(("declined", "refused", "prefer not to say", "indeterminate")),
}
FLAGS = {
    **dict.fromkeys(("0", "no", "false", "n", "f", "0,0", "unchecked", "absent"), False),
    **dict.fromkeys(("1", "yes", "true", "y", "t", "x", "1,0", "checked", "present"), True),
    **dict.fromkeys((text.rstrip(".") for text in MISSING), False),
}


def cell_key(text: str) -> str:
    """A cell as ``FLAGS`` and other tables of meanings spell it."""
    return re.sub(r"(?<=\d)(\.0+)?(e\+?0+)?$|\.+$", "", name_key(text))


@dataclass(frozen=True, eq=False)
class Table:
    """``frame`` holds text, "" where empty. A row is known by its label in the frame's index.

    ``line`` gives the line on which a row starts. Messages leave the cell's value out,
    since it may be a patient's. The file stored the columns in ``numeric`` as numbers.
    """

    path: str
    frame: pd.DataFrame
    line: Callable[[int], int]
    date_readers: dict[str, DateReader] = field(default_factory=dict)
    numeric: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, column: str) -> bool:
        return column in self.frame

    def error(self, row: int, message: str) -> InputError:
        return InputError.at(self.path, self.line(row), message)

    def refuse(self, bad: pd.Series, message: str) -> None:
        """Raise at the first row where ``bad`` is true, if there is one."""
        if count := int(bad.sum()):
            more = f" ({count - 1:,} more rows have the same fault.)" if count > 1 else ""
            raise self.error(bad.idxmax(), message + more)

    def filled(self, column: str) -> pd.Series:
        """The column, which must have no empty cell."""
        self.refuse(self.frame[column] == "", f"{column} is empty. Fill it in or remove the row.")
        return self.frame[column]

    def numbers(self, column: str) -> pd.Series:
        """Finite floats, written with decimal points or commas; NaN where missing."""
        return self._parsed(
            column,
            parse_numbers,
            "is not a finite number, or has a comma that could mark thousands or decimals. "
            "Write it like 1234.5.",
        )

    def dates(self, column: str) -> pd.Series:
        """Local dates and times, NaT where missing."""
        return self._parsed(
            column,
            self.date_readers.setdefault(column, DateReader()),
            "is not a date, or could be read with the day, the month or the year first. "
            "Write it like 2024-01-31, or give --date-order dmy, mdy or ymd.",
        )

    def ages(self, column: str) -> pd.Series:
        """Years, NaN where missing. The de-identified ``90+`` and ``>89`` count as 90."""
        return self._parsed(column, parse_ages, f"is not an age. Give years, from 0 to {MAX_AGE}.")

    def sexes(self, column: str) -> pd.Series:
        """Female, male or missing. Numeric codes are refused: sources disagree on them."""
        return self.categories(column, SEXES)

    def flags(self, column: str, remedy: str = "") -> pd.Series:
        """True for 1, yes and the like; false for 0, no and what is missing."""
        return self._per_row(*self._chosen(column, FLAGS, remedy)).astype(bool)

    def choices(self, column: str, meanings: Mapping[str, Any]) -> pd.Series:
        """What each cell means, by its text in lower case."""
        return self._per_row(*self._chosen(column, meanings))

    def categories(self, column: str, meanings: Mapping[str, str | None]) -> pd.Series:
        """``choices`` as a categorical, which spares a text for each row."""
        chosen, codes = self._chosen(column, meanings)
        known = sorted({meaning for meaning in meanings.values() if meaning is not None})
        return self._per_row(pd.Categorical(chosen, known), codes)

    def _chosen(
        self, column: str, meanings: Mapping[str, Any], remedy: str = ""
    ) -> tuple[list[Any], np.ndarray]:
        """The meaning of each distinct text, and which of those each row has."""
        codes, texts = self.frame[column].factorize()
        keys = list(map(cell_key, texts))
        unknown = np.array([key not in meanings for key in keys], dtype=bool)
        allowed = listing(filter(None, meanings), most=6)
        self._refuse_distinct(unknown, codes, f"{column} must be one of: {allowed}.{remedy}")
        return [meanings[key] for key in keys], codes

    def _parsed(
        self, column: str, parse: Callable[[pd.Series], pd.Series], fault: str
    ) -> pd.Series:
        """``parse`` sees each distinct text once, and leaves missing what it cannot read."""
        codes, distinct = self.frame[column].factorize()
        texts = pd.Series(distinct, dtype="str")
        given = ~np.asarray(pc.is_in(pc.utf8_lower(pa.array(texts)), pa.array(MISSING)))
        values = parse(texts) if given.all() else parse(texts[given]).reindex(texts.index)
        self._refuse_distinct(given & values.isna(), codes, f"{column} {fault}")
        return self._per_row(values, codes)

    def _refuse_distinct(self, bad: Any, codes: np.ndarray, message: str) -> None:
        if bad.any():
            self.refuse(self._per_row(bad, codes), message)

    def _per_row(self, distinct: Any, codes: np.ndarray) -> pd.Series:
        values = pd.Series(distinct)
        return pd.Series(values.array.take(codes), self.frame.index, values.dtype, copy=False)
