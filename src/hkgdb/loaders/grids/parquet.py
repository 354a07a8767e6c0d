"""Parquet files. A row's number stands in for its line."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hkgdb.core.errors import InputError
from hkgdb.loaders.grids.grid import BATCH_ROWS, Grid, Source, decompressed

_BATCH_ROWS_WITH_NOTES = 8_000


def parquet_grids(path: Source) -> Iterator[Grid]:
    """The file's one header."""
    with _opened(path) as file:
        names = [field.name for field in file.schema_arrow if _is_readable(field.type)]
        lines = partial(range, 1, file.metadata.num_rows + 1)
    yield Grid(names, None, partial(_batches, path, names), lines)


def _batches(path: Source, names: list[str]) -> Iterator[list[pa.Array]]:
    size = _BATCH_ROWS_WITH_NOTES if any("text" in name.lower() for name in names) else BATCH_ROWS
    with _opened(path) as file:
        for batch in file.iter_batches(size, columns=names):
            yield [_texts(column).fill_null("") for column in batch.columns]


def _is_readable(type: pa.DataType) -> bool:
    is_list = pa.types.is_list(type) or pa.types.is_large_list(type)
    return not pa.types.is_nested(type.value_type if is_list else type)


def _texts(column: pa.Array) -> pa.Array:
    """A list, such as a visit's codes, reads as its items with commas between."""
    if not pa.types.is_nested(column.type):
        return column.cast(pa.string())
    lists = column.cast(pa.list_(pa.string()))
    filled = pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
    return pc.binary_join(filled, ", ")


@contextmanager
def _opened(path: Source) -> Iterator[pq.ParquetFile]:
    with decompressed(path) as file:
        try:
            yield pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        except pa.ArrowException as error:
            message = f"this is not a readable Parquet file ({error}). Export it again."
            raise InputError.at(str(path), None, message) from error
