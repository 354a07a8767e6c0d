"""Ids for the records of a table that may have none."""

import hashlib
from collections.abc import Callable
from functools import cache

import pandas as pd

from hkgdb.loaders.grids.grid import Source, decompressed
from hkgdb.loaders.table import Table


def record_ids(file: Source) -> Callable[[Table], pd.Series]:
    """Gives ``record_id``, or else the file's digest and row: a copy of it adds no records."""

    @cache
    def digest() -> str:
        with decompressed(file) as content:
            return hashlib.file_digest(content, "sha256").hexdigest()[:12]  # type: ignore[arg-type]

    def ids(table: Table) -> pd.Series:
        if "record_id" in table:
            return table.filled("record_id")
        return f"{digest()}-" + table.frame.index.to_series().astype("str")

    return ids
