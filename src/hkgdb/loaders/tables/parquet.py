"""Parquet files, whole or in parts. A row's number stands in for its line."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hkgdb.core.errors import InputError
from hkgdb.loaders.tables.compression import check_swelling
from hkgdb.loaders.tables.grid import (
    BATCH_ROWS,
    FileView,
    Grid,
    Partition,
    Source,
    decompressed,
    lines_from,
    read_whole,
)

PART_BYTES = 8 << 20
MAX_BATCH_BYTES = 64 << 20
MAX_PACKED_BYTES = 1 << 30
_BATCH_ROWS_WITH_NOTES = 8_000


@dataclass(frozen=True)
class ParquetPart(FileView):
    """Consecutive row groups, which any process that reaches ``file`` can read as a table.

    Of the columns in ``names``, those in ``date_names`` have a type for dates or times, and those
    in ``number_names`` one for numbers.
    """

    names: Sequence[str]
    date_names: Sequence[str]
    number_names: Sequence[str]
    groups: range
    rows: range
    packed_bytes: int


def parquet_grids(path: Source) -> Iterator[Grid]:
    """The file's one header."""
    parts = [path] if isinstance(path, ParquetPart) else parquet_parts(path)
    names, start = parts[0].names, parts[0].rows.start
    numeric = [i for i, name in enumerate(names) if name in parts[0].number_names]
    fixed = dict(path.columns if isinstance(path, Partition) else ())

    def batches() -> Iterator[list[pa.Array]]:
        for columns in _batches(parts):
            yield columns + [pa.repeat(cell, len(columns[0])) for cell in fixed.values()]

    yield Grid([*names, *fixed], None, batches, lines_from(1), start=start, numeric=numeric)


def parquet_parts(path: Source) -> list[ParquetPart]:
    """The file in at least one part. No batch spans two, so batches are the same whoever reads."""
    with _opened(path) as stream:
        file = pq.ParquetFile(stream)
        names = [field.name for field in file.schema_arrow if _is_readable(field.type)]
        dates = [field.name for field in file.schema_arrow if pa.types.is_temporal(field.type)]
        numbers = [field.name for field in file.schema_arrow if _is_number(field.type)]
        part = partial(ParquetPart, path, names, dates, numbers)
        parts, first, start, stop, size = [], 0, 0, 0, 0
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            stop += group.num_rows
            size += sum(group.column(i).total_compressed_size for i in range(group.num_columns))
            if size >= PART_BYTES or number + 1 == file.num_row_groups:
                parts.append(part(range(first, number + 1), range(start, stop), size))
                first, start, size = number + 1, stop, 0
    return parts or [part(range(0), range(0), 0)]


def first_cells(part: ParquetPart, name: str) -> list[str]:
    """The start of one column, as text."""
    with _opened(part.file) as stream:
        batches = _reader(stream).iter_batches(1000, part.groups, [name])
        return next((_texts(batch.column(0)).to_pylist() for batch in batches), [])


def _batches(parts: Sequence[ParquetPart]) -> Iterator[list[pa.Array]]:
    if not (filled := [part for part in parts if part.rows]):
        return
    with _opened(parts[0].file) as stream:
        file = _reader(stream)
        for part in filled:
            rows = size = 0
            for batch in file.iter_batches(
                _batch_rows(stream, file, part), part.groups, part.names
            ):
                columns = [_texts(column) for column in batch.columns]
                rows, size = rows + len(batch), size + sum(column.nbytes for column in columns)
                check_swelling(part, size, part.packed_bytes)
                yield columns
            if rows != len(part.rows):
                raise pa.ArrowInvalid("rows are missing")


def _batch_rows(stream: IO[bytes], file: pq.ParquetFile, part: ParquetPart) -> int:
    """Fewer rows where they may be long, so that a batch's size is bounded before it is read."""
    has_notes = any("text" in name.lower() for name in part.names)
    rows = _BATCH_ROWS_WITH_NOTES if has_notes else BATCH_ROWS
    groups = [file.metadata.row_group(number) for number in part.groups]
    check_swelling(part, sum(group.total_byte_size for group in groups), part.packed_bytes)
    widest = 1
    for number, group in zip(part.groups, groups, strict=True):
        chunks = map(group.column, range(group.num_columns))
        coded = [
            chunk.path_in_schema
            for chunk in chunks
            if chunk.has_dictionary_page
            and chunk.physical_type == "BYTE_ARRAY"
            and chunk.path_in_schema in part.names
            and chunk.total_uncompressed_size * rows > MAX_BATCH_BYTES
        ]
        longest = _longest_entries(stream, file, number, coded) if coded else 0
        widest = max(widest, longest + group.total_byte_size // max(group.num_rows, 1))
    return max(1, min(rows, MAX_BATCH_BYTES // widest))


def _longest_entries(stream: IO[bytes], file: pq.ParquetFile, group: int, names: list[str]) -> int:
    """Every row may repeat the longest entry of a dictionary, at a few bits each."""
    coded = _reader(stream, metadata=file.metadata, read_dictionary=names)
    first = next(coded.iter_batches(1, [group], names), None)
    columns = [c for c in (first.columns if first else ()) if pa.types.is_dictionary(c.type)]
    return sum(pc.max(pc.binary_length(column.dictionary)).as_py() or 0 for column in columns)


def _is_readable(type: pa.DataType) -> bool:
    is_list = pa.types.is_list(type) or pa.types.is_large_list(type)
    return not pa.types.is_nested(type.value_type if is_list else type)


def _is_number(type: pa.DataType) -> bool:
    type = getattr(type, "value_type", type)
    return pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_decimal(type)


def _texts(column: pa.Array) -> pa.Array:
    """A list, such as a visit's codes, reads as its items with commas between."""
    if pa.types.is_nested(column.type):
        lists = column.cast(pa.list_(pa.string()))
        filled = pa.ListArray.from_arrays(lists.offsets, lists.values.fill_null(""))
        column = pc.binary_join(filled, ", ")
    column.validate(full=True)  # Arrow takes a file's word that its text is UTF-8.
    return column.cast(pa.string()).fill_null("")


def _reader(stream: IO[bytes], **options: object) -> pq.ParquetFile:
    return pq.ParquetFile(
        stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True, **options
    )


@contextmanager
def _opened(path: Source) -> Iterator[IO[bytes]]:
    with decompressed(path) as stream:
        if not stream.seekable():
            stream = io.BytesIO(read_whole(path, stream, MAX_PACKED_BYTES, "Unpack it first."))
        try:
            yield stream
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            cause = " ".join(str(error).split())[:200]
            message = f"this is not a readable Parquet file ({cause}). Export it again."
            raise InputError.at(str(path), None, message) from error
