"""Tables as people save them: find the header, name the columns, drop what is only layout."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from os import PathLike

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.core.arrays import Integers
from hkgdb.core.concepts import name_key
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.tables.cell_bytes import end_bytes, may_hold, may_start_with
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.delimited import delimited_grids
from hkgdb.loaders.tables.grid import PARQUET_SUFFIXES, Grid, Source, columns_of, format_suffix
from hkgdb.storage.files import StrPath
from hkgdb.storage.remote import location
from hkgdb.storage.spreadsheet import unguarded

Aliases = Mapping[str, Sequence[str]]

MAX_WHOLE_TABLE_BYTES = 2 << 30
_SPACING = re.compile(r"[\s_.\-\ufeff]+")
_RULES = " \t\xa0-=`"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_table(
    path: StrPath | Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Aliases | None = None,
    others: bool = False,
) -> Table:
    """A whole table of up to 2 GB. See ``iter_tables``."""
    parts, size = [], 0
    for part in iter_tables(path, required, optional, aliases=aliases, others=others):
        parts.append(part)
        if (size := size + part.frame.memory_usage().sum()) > MAX_WHOLE_TABLE_BYTES:
            raise InputError.at(part.path, None, "the table holds over 2 GB of text. Split it.")
    return replace(parts[0], frame=pd.concat(part.frame for part in parts))


def iter_tables(
    path: StrPath | Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    aliases: Aliases | None = None,
    others: bool = False,
    plain_tabs: bool = False,
    repeatable: Collection[str] = (),
) -> Iterator[Table]:
    """A table in batches, at least one. Its header is the first row with all of ``required``.

    Columns come under the names asked for, whatever their case and spacing in the file, or
    whichever of their ``aliases`` it uses. An optional column that the file lacks is left out.
    With ``others``, the remaining columns follow under their own names. Cells are trimmed,
    except in a column named ``text``, where offsets count. ``plain_tabs`` is for sources that
    never quote a cell when they separate by tabs. A ``repeatable`` column may come again, and then
    has a line break and its position after its name.
    """
    source = _source(path)
    grid = _find_grid(source, _grids(source, plain_tabs), required, aliases or {})
    positions = _positions(source, grid, [*required, *optional], aliases or {}, others, repeatable)
    numeric = frozenset(name for name, i in positions.items() if i in grid.numeric)
    table = Table(str(source), pd.DataFrame(), grid.line_of, numeric=numeric)
    start = grid.start
    for columns in grid.batches():
        yield replace(table, frame=_frame(columns, grid.header, positions, start))
        start += len(columns[0])
    if start == grid.start:
        no_rows = columns_of([], len(grid.header))
        yield replace(table, frame=_frame(no_rows, grid.header, positions, 0))


def has_columns(
    path: StrPath | Source, names: Sequence[str], aliases: Aliases | None = None
) -> bool:
    """Whether the file has a header with all of these columns."""
    wanted = {name: _spellings(name, aliases or {}) for name in names}
    return any(not _missing(grid, wanted) for grid in _grids(_source(path)))


def headers(path: StrPath | Source) -> Iterator[Sequence[str]]:
    """Each row near the top that could be the header, under each separator."""
    return (grid.header for grid in _grids(_source(path)))


@lru_cache(2048)  # Each format looks for its header among the same first rows.
def column_key(name: str) -> str:
    """``Patient ID``, ``patient_id`` and ``PatientId`` are one column."""
    return _SPACING.sub("", name.lower() if name.isascii() else name_key(name))


def _source(path: StrPath | Source) -> Source:
    return location(path) if isinstance(path, str | PathLike) else path


def _grids(path: Source, plain_tabs: bool = False) -> Iterator[Grid]:
    suffix = format_suffix(path)
    if suffix in WORKBOOK_SUFFIXES:
        from hkgdb.loaders.tables.workbook import workbook_grids

        return workbook_grids(path)
    if suffix in PARQUET_SUFFIXES:
        from hkgdb.loaders.tables.parquet import parquet_grids

        return parquet_grids(path)
    return delimited_grids(path, plain_tabs)


def _spellings(name: str, aliases: Aliases) -> list[str]:
    """The name comes first, unless its aliases give it a later place."""
    others = aliases.get(name, ())
    return [column_key(spelling) for spelling in (others if name in others else (name, *others))]


def _missing(grid: Grid, wanted: Mapping[str, list[str]]) -> list[str]:
    present = set(map(column_key, grid.header))
    return [name for name, spellings in wanted.items() if present.isdisjoint(spellings)]


def _find_grid(
    path: Source, grids: Iterator[Grid], required: Sequence[str], aliases: Aliases
) -> Grid:
    wanted = {name: _spellings(name, aliases) for name in required}
    found: dict[str, Grid] = {}
    misses = []
    for grid in grids:
        if grid.sheet in found or not "".join(grid.header).strip():
            continue
        if missing := _missing(grid, wanted):
            misses.append((missing, grid.line))
        elif not grid.sheet:
            return grid
        else:
            found[grid.sheet] = grid
    if len(found) == 1:
        return found.popitem()[1]
    if found:
        message = f"the sheets {listing(found)} each hold such a table. Save one sheet per file."
        raise InputError.at(str(path), None, message)
    if not misses:
        raise InputError.at(str(path), None, "the file is empty. Check how it was exported.")
    # The cells of that line are not shown: in a file with no header they are a patient's.
    missing, line = min(misses, key=lambda miss: len(miss[0]))
    message = f"no column named {listing(missing)}. The header needs: {listing(required)}."
    raise InputError.at(str(path), line, message)


def _positions(
    path: Source,
    grid: Grid,
    names: Sequence[str],
    aliases: Aliases,
    others: bool,
    repeatable: Collection[str],
) -> dict[str, int]:
    keys = [column_key(cell) for cell in grid.header]
    positions = {}
    for name in names:
        if key := next((key for key in _spellings(name, aliases) if key in keys), None):
            positions[name] = keys.index(key)
    if others:
        taken = set(positions.values())
        rest = {grid.header[i].strip(): i for i, key in enumerate(keys) if key and i not in taken}
        positions = positions | rest
    if twice := [
        name for name, i in positions.items() if keys.count(keys[i]) > 1 and name not in repeatable
    ]:
        message = f"more than one column is named {listing(twice)}. Keep one of each."
        raise InputError.at(str(path), grid.line, message)
    owners = {keys[i]: name for name, i in positions.items() if name in repeatable}
    again = [i for i, key in enumerate(keys) if key in owners and i != positions[owners[key]]]
    return positions | {f"{owners[keys[i]]}\n{i}": i for i in again}


def _frame(
    columns: list[pa.Array], header: Sequence[str], positions: Mapping[str, int], start: int
) -> pd.DataFrame:
    cells = {
        name: columns[i] if name == "text" else _trimmed(columns[i])
        for name, i in positions.items()
    }
    index = pd.RangeIndex(start, start + len(columns[0]))
    frame = pd.DataFrame({name: pd.array(c, "str") for name, c in cells.items()}, index, copy=False)
    layout = _layout_rows(columns, header)
    return frame.drop(index=layout + start) if len(layout) else frame


def _trimmed(cells: pa.Array) -> pa.Array:
    """Without white space at the ends, or the apostrophe that guards against formulas."""
    ends = (end_bytes(cells, last) for last in (False, True))
    if may_hold(cells, up_to="'") and any(end.min() <= ord("'") for end in ends):
        return unguarded(pc.utf8_trim_whitespace(cells))
    return cells


def _layout_rows(columns: list[pa.Array], header: Sequence[str]) -> Integers:
    """The rows that are empty, a rule of dashes, a code fence, or the header again."""
    rows = np.flatnonzero(may_start_with(columns[0], _RULES + header[0].strip()[:1]))
    for column, title in zip(columns, header, strict=True):
        if len(rows):
            cells = pc.utf8_trim(column.take(rows), _RULES)
            rows = rows[np.asarray(pc.is_in(cells, pa.array(["", title.strip()])))]
    return rows
