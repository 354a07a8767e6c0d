"""Triples as tables: a row per subject and a column per property, which any syntax can write."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import pandas as pd

from hkgdb.privacy.disclosure import COUNT_COLUMNS
from hkgdb.storage.bundle import listed
from hkgdb.vocabulary.rdf_terms import COLUMN_PROPERTIES, expanded

_ROWS_AT_A_TIME = 1_000
_WHOLE_NUMBERS = (*COUNT_COLUMNS, "rank", "has_count", "has_total")


class Iri(str):
    """Text that names a resource. Any other text is a literal."""

    __slots__ = ()


@dataclass(frozen=True)
class Typed:
    """A literal's lexical form, and its datatype as a CURIE."""

    text: str
    datatype: str


Term = str | bool | int | float | Typed
Cell = Term | tuple[Term, ...] | None


@dataclass(frozen=True)
class Resources:
    """Each property, by CURIE, has a list with a cell per subject, or one cell for them all.

    A tuple holds several values and None holds none.
    """

    subjects: Sequence[str]
    properties: dict[str, Any]


def term(curie: str) -> Iri:
    """The resource that one of our own CURIEs names."""
    return Iri(expanded(curie))


def json_literal(value: object) -> Typed:
    """Keys are sorted, so that equal values have equal text."""
    text = msgspec.json.encode(value, order="sorted", enc_hook=listed)
    return Typed(text.decode(), "rdf:JSON")


def batches(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The rows, a thousand at a time."""
    for start in range(0, len(table), _ROWS_AT_A_TIME):
        yield table.iloc[start : start + _ROWS_AT_A_TIME]


def further_columns(table: pd.DataFrame, keys: Sequence[str] = ()) -> list[str]:
    """The columns that hold something, in an order that depends on their names alone."""
    filled = {name for name in table if name not in keys and table[name].notna().any()}
    known = [name for name in COLUMN_PROPERTIES if name in filled]
    return known + sorted(filled.difference(known))


def cells(column: pd.Series) -> list[Any]:
    """A column as Python values, whatever NumPy or Arrow type holds them; None where missing."""
    if column.dtype.kind == "f" and column.name in _WHOLE_NUMBERS:
        column = column.convert_dtypes()
    values = column.to_numpy(object, na_value=None).tolist()
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.StringDtype):
        return values
    return [_plain(value) for value in values]


def cell_text(value: Term | None) -> str:
    """A value for a format without datatypes. Infinity is spelled so that Java reads it too."""
    if isinstance(value, Typed):
        return value.text
    if isinstance(value, bool | float):
        return str(value).lower().replace("inf", "Infinity")
    return "" if value is None else str(value)


def for_each(convert: Callable[[Any], str], values: Sequence[Any]) -> list[str]:
    """``convert`` of every value, computed once for each distinct one."""
    converted = {value: convert(value) for value in set(values)}
    return list(map(converted.__getitem__, values))


def _plain(value: Any) -> Term | None:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | dict):
        return json_literal(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)
