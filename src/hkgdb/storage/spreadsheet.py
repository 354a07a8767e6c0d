"""Tables for people, in which no text can run as a spreadsheet formula.

Arrow's kernels and writers load only when they are used, and pandas not at all.
"""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa

from hkgdb.core.errors import InputError
from hkgdb.storage.files import StrPath, replacing
from hkgdb.storage.remote import Location, RemotePath, location

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"""['"]*[=+\-@\t\r]"""
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".csv.gz": ",", ".tsv.gz": "\t"}


def guarded(texts: pa.Array) -> pa.Array:
    """An apostrophe before each text that a spreadsheet would take for a formula."""
    import pyarrow.compute as pc

    firsts = pc.unique(pc.utf8_slice_codeunits(texts, 0, 1)).drop_null().to_pylist()
    if not any(re.match(_FORMULA, first) or first in ("'", '"') for first in firsts):
        return texts  # The pattern is slow, and few columns need it.
    return pc.replace_substring_regex(texts, f"^({_FORMULA})", r"'\1")


def guarded_text(text: str) -> str:
    """``guarded`` for one text."""
    return f"'{text}" if re.match(_FORMULA, text) else text


def unguarded(texts: pa.Array) -> pa.Array:
    """The reverse of ``guarded``, so that our own tables read back as they were."""
    import pyarrow.compute as pc

    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^'({_FORMULA})", r"\1")


def check_table_path(path: StrPath) -> None:
    """Refuse a file name that ``table_writer`` cannot serve, before the work starts."""
    place = location(path)
    if not place.name.lower().endswith((*_SEPARATORS, ".parquet")):
        message = "end the name in .csv, .tsv, .csv.gz, .tsv.gz or .parquet."
        raise InputError.at(str(place), None, message)
    if isinstance(place, RemotePath) and place.is_dir():
        raise InputError.at(str(place), None, "this is a folder. Give a file name to write to.")


def write_table(frame: "pd.DataFrame | pa.Table", path: StrPath, *, private: bool = False) -> None:
    """Write CSV, TSV or Parquet, as the suffix says."""
    with table_writer(path, private=private) as write:
        write(frame)


@contextmanager
def table_writer(
    path: StrPath, *, private: bool = False
) -> Iterator[Callable[["pd.DataFrame | pa.Table"], None]]:
    """Write a table in batches, at least one. The file appears when the block ends well.

    ``path`` may be a URL. Who can read such a file is for its store to say, ``private`` or not.
    """
    check_table_path(path)
    place = location(path)
    name = place.name.lower()
    separator = next((s for suffix, s in _SEPARATORS.items() if name.endswith(suffix)), None)
    writer = None

    def write(batch: "pd.DataFrame | pa.Table") -> None:
        nonlocal writer
        if not isinstance(batch, pa.Table):
            batch = pa.Table.from_pandas(batch, preserve_index=False)
        if separator:
            batch = pa.table(list(map(_guarded_column, batch.columns)), batch.column_names)
        writer = writer or stack.enter_context(_writer(sink, batch.schema, separator))
        # Given an empty chunk, Arrow's CSV writer puts out whatever its buffer happens to hold.
        writer.write_table(pa.Table.from_batches(filter(len, batch.to_batches()), batch.schema))

    with _draft(place, private) as draft, ExitStack() as stack:
        sink = stack.enter_context(
            pa.output_stream(draft, "gzip" if name.endswith(".gz") else None)
        )
        yield write


@contextmanager
def _draft(place: Location, private: bool) -> Iterator[IO[bytes]]:
    if isinstance(place, RemotePath):
        with place.replacing() as stream:
            yield stream
    else:
        with replacing(place, private=private) as draft, draft.open("wb") as stream:
            yield stream


def _writer(sink: pa.NativeFile, schema: pa.Schema, separator: str | None) -> Any:
    if separator is None:
        from pyarrow.parquet import ParquetWriter

        return ParquetWriter(sink, schema, compression="zstd")
    from pyarrow.csv import CSVWriter, WriteOptions

    header = io.StringIO()  # Arrow would quote every name.
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(
        map(guarded_text, schema.names)
    )
    sink.write(header.getvalue().encode())
    options = WriteOptions(include_header=False, delimiter=separator)
    return CSVWriter(sink, schema, write_options=options)


def _guarded_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_dictionary(column.type):
        chunks = [_guarded_column(one.dictionary).take(one.indices) for one in column.chunks]
        return pa.chunked_array(chunks, column.type.value_type)
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return guarded(column) if is_text else column
