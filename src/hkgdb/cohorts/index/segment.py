"""Up to 65,536 documents in three Arrow files that never change: postings, details and text."""

import secrets
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.cohorts.index.catalog import damaged
from hkgdb.cohorts.index.postings import Postings
from hkgdb.core.files import replacing

DETAILS = pa.schema(
    {
        "note_id": pa.large_string(),
        "patient_id": pa.large_string(),
        "type": pa.large_string(),
        "date": pa.timestamp("s"),
        "age": pa.float32(),
        "sex": pa.large_string(),
        "code": pa.large_string(),
        "value": pa.float64(),
    }
)
DOCUMENTS = DETAILS.append(pa.field("text", pa.large_string()))

_CATEGORIES = ("patient_id", "type", "sex", "code")
_TEXTS_PER_BATCH = 256


class Segment:
    """The files are mapped at once, so a segment stays readable after a writer has deleted it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self._path = folder / name
        self._files = {part: self._mapped(part) for part in ("postings", "details", "text")}
        arrays = self._files["postings"]
        columns = pa.ipc.open_file(arrays).get_batch(0).columns
        self.postings = Postings(*(column.values.to_numpy() for column in columns))

    @classmethod
    def write(cls, folder: Path, documents: pa.Table, postings: Postings) -> str:
        """Store a new segment, and give its name."""
        path = folder / secrets.token_hex(8)
        arrays = {
            name: pa.LargeListArray.from_arrays([0, len(array)], array)
            for name, array in postings._asdict().items()
        }
        details = {name: documents[name].combine_chunks() for name in DETAILS.names}
        details |= {name: details[name].dictionary_encode() for name in _CATEGORIES}
        _write(path.with_suffix(".postings"), pa.table(arrays))
        _write(path.with_suffix(".details"), pa.table(details), "zstd")
        _write(path.with_suffix(".text"), documents.select(["text"]), "lz4", _TEXTS_PER_BATCH)
        return path.name

    def __len__(self) -> int:
        return len(self.postings.lengths)

    @cached_property
    def patients(self) -> pa.DictionaryArray:
        return self.detail("patient_id")

    def detail(self, column: str) -> pa.Array:
        """One column of ``DETAILS``. Text that repeats comes dictionary-encoded."""
        return self._reader("details", DETAILS.get_field_index(column)).get_batch(0).column(0)

    def documents(self, rows: NDArray[np.integer]) -> pa.Table:
        """The ``DOCUMENTS`` of these rows, which must ascend."""
        details = self._reader("details").read_all().take(rows).cast(DETAILS)
        return details.append_column("text", self._texts(rows))

    def _texts(self, rows: NDArray[np.integer]) -> pa.ChunkedArray:
        """Only the batches that hold the rows are unpacked."""
        reader = self._reader("text")
        batches, firsts = np.unique(rows // _TEXTS_PER_BATCH, return_index=True)
        places = np.split(rows % _TEXTS_PER_BATCH, firsts)[1:]
        parts = [reader.get_batch(b)[0].take(p) for b, p in zip(batches, places, strict=True)]
        return pa.chunked_array(parts, pa.large_string())

    def _reader(self, part: str, *columns: int) -> pa.ipc.RecordBatchFileReader:
        options = pa.ipc.IpcReadOptions(included_fields=list(columns), use_threads=False)
        return pa.ipc.open_file(self._files[part], options=options)

    def _mapped(self, part: str) -> pa.Buffer:
        path = self._path.with_suffix(f".{part}")
        try:
            with pa.memory_map(str(path)) as file:
                contents = file.read_buffer()
            pa.ipc.open_file(contents)
        except (pa.ArrowInvalid, FileNotFoundError) as error:
            raise damaged(path) from error
        return contents


def _write(path: Path, table: pa.Table, codec: str | None = None, rows: int | None = None) -> None:
    options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
    with (
        replacing(path, private=True) as draft,
        pa.OSFile(str(draft), "wb") as file,
        pa.ipc.new_file(file, table.schema, options=options) as writer,
    ):
        writer.write_table(table.combine_chunks(), rows)
