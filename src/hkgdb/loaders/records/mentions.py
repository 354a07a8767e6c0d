"""A table with a row per mention: ``record_id``, ``kind``, ``concept``."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hkgdb.core.entries import Entries
from hkgdb.core.errors import InputError
from hkgdb.core.mentions import ASSERTIONS
from hkgdb.loaders.records.columns import DETAIL_COLUMNS, Columns, Header
from hkgdb.loaders.records.ids import required_ids
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.row_ids import of_visits, table_details
from hkgdb.loaders.records.visits import table_entries
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.grid import Source
from hkgdb.loaders.tables.reading import column_key, headers

# Columns of yes and no, from the weakest to the one that overrules the others.
_FLAGS = ("historical", "possible", "family", "negated", "hypothetical")
_STATUS_COLUMNS = ("assertion", "polarity", *_FLAGS)

_LONGEST_RECORD = 1000  # In rows. A longer one may be cut, and is joined all the same.
_REQUIRED = ("record_id", "kind", "concept")
_KINDS = {"": ""} | {kind + plural: kind for kind in ("disease", "symptom") for plural in ("", "s")}
_ASSERTIONS = {
    **{assertion: assertion for assertion in ASSERTIONS},
    **dict.fromkeys(("", "affirmed", "positive"), "present"),
    **dict.fromkeys(("absent", "negative"), "negated"),
    "conditional": "hypothetical",
    "associated_with_someone_else": "family",
}
_POLARITIES = {"1": "present", "-1": "negated", **_ASSERTIONS}
_MAY_CHANGE_THE_MEANING = re.compile(
    r".*(negat|negex|polarit|assert|certain|experiencer|temporal|hypothet|denied|affirm|ruledout).*"
    r"|(is|term|mention|concept|meta)?(neg|status|present|presence|absent|exists|subject|generic)"
)


def find_header(rows: Sequence[Header], columns: Columns) -> Header | None:
    return columns.header_with(rows, "kind", "concept")


def entries(request: Request) -> Iterator[Entries]:
    for file in request.files:
        tables = mention_tables(file, request.options.columns, _REQUIRED, DETAIL_COLUMNS)
        yield from map(_entries, _whole_records(tables))


def mention_tables(
    file: Source, columns: Columns, required: Sequence[str], optional: Sequence[str]
) -> Iterator[Table]:
    """A denied mention must not count because its column has a name that we do not know."""
    optional = [*optional, *_STATUS_COLUMNS]
    header = columns.header_with(headers(file), *required) or ()
    unread = columns.account_for(file, header, [*required, *optional])
    for name in filter(lambda name: _MAY_CHANGE_THE_MEANING.fullmatch(column_key(name)), unread):
        raise InputError.at(
            str(file),
            None,
            f"the column {name!r} may say that a mention does not hold. Read it with --column "
            f"'negated={name}' if it holds yes and no, or --column 'assertion={name}' if it holds "
            f"words such as present and negated. To leave it out, use --column 'ignore={name}'.",
        )
    return columns.tables(file, required, optional)


def stated_assertions(table: Table) -> pd.Series | None:
    """What the table's columns of status say of each mention, if it has any."""
    if not any(name in table for name in _STATUS_COLUMNS):
        return None
    found = pd.Series("present", table.frame.index, pd.CategoricalDtype(sorted(ASSERTIONS)))
    for name, meanings in ("assertion", _ASSERTIONS), ("polarity", _POLARITIES):
        if name in table:
            found = found.where(found != "present", table.categories(name, meanings))
    for name in filter(table.__contains__, _FLAGS):
        found = found.mask(table.flags(name), name)
    return found


def _whole_records(tables: Iterator[Table]) -> Iterator[Table]:
    """The batches, cut between records. A table in order of record then has none to join later."""
    held = next(tables)
    for table in tables:
        last = "".join(held.frame["record_id"].array[-1:])
        others = np.asarray(table.frame["record_id"].array[:_LONGEST_RECORD] != last)
        rest = int(others.argmax()) if len(others) else 0
        yield replace(held, frame=pd.concat([held.frame, table.frame[:rest]]))
        held = replace(table, frame=table.frame[rest:])
    yield held


def _entries(table: Table) -> Entries:
    rows = of_visits(table_details(table), required_ids(table, "record_id"))
    rows["codes"] = _names(table)
    if (assertions := stated_assertions(table)) is not None:
        rows["status"] = assertions.cat.remove_categories("present")
    return table_entries(table, rows)


def _names(table: Table) -> pd.Series:
    """``kind:concept`` as a categorical, so that only distinct texts are joined."""
    kinds = table.categories("kind", _KINDS).array
    places, concepts = table.frame["concept"].factorize()
    places, pairs = pd.factorize(places * len(kinds.categories) + kinds.codes, size_hint=64)
    words = [" ".join(concept.split()) for concept in concepts.tolist()]
    each = kinds.categories.tolist()
    named = [(each[pair % len(each)], words[pair // len(each)]) for pair in pairs.tolist()]
    if any(alone := [bool(kind) != bool(concept) for kind, concept in named]):
        table.refuse(
            pd.Series(np.take(alone, places), table.frame.index),
            "kind and concept go together. Fill in both, or neither for a record with no mention.",
        )
    codes, names = pd.Index(
        [f"{kind}:{concept}" if kind else None for kind, concept in named], "str"
    ).factorize()
    return pd.Series(pd.Categorical.from_codes(codes, names).take(places), table.frame.index)
