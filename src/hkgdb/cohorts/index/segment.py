"""Up to 65,536 documents in files that never change: postings, details, text and checksums."""

import os
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.cohorts.index import first_format
from hkgdb.cohorts.index.catalog import DRAFTS, damaged
from hkgdb.cohorts.index.checksums import BLOCK_BYTES, Blocks, CheckedFile, packed, read_checksums
from hkgdb.cohorts.index.consistency import is_consistent
from hkgdb.cohorts.index.documents import DOCUMENTS, TEXT
from hkgdb.cohorts.index.postings import Postings
from hkgdb.core.arrow import as_arrow, as_numpy
from hkgdb.core.errors import HkgdbError, StoreError, explained
from hkgdb.storage.files import replacing

_PARTS = ("postings", "details", "text")
_CHECKSUMS = "checksums"
_TEXT = pa.schema({"text": TEXT})
_LARGE_ARRAYS = ("documents", "counts", "positions")
_TEXTS_PER_BATCH = 256
_MAGIC_BYTES = 8  # What an Arrow file has before its first message.


class Segment:
    """The files are mapped at once, so a segment stays readable after a writer has deleted it.

    Of ``postings``, the documents and counts may be read only after ``check_postings``, and the
    positions only through ``occurrences``.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.path = path = folder / name
        contents = {part: mapped(_file(path, part)) for part in _PARTS}
        blocks = read_checksums(_file(path, _CHECKSUMS)) or _add_checksums(path, contents)
        self._postings, self._details, self._text = (
            CheckedFile(_file(path, part), contents[part], blocks[part]) for part in _PARTS
        )
        for block in 0, -2, -1:  # Arrow's header, and its footer, which may lie across two blocks.
            self._postings.check_block(block)
        self.postings = _postings_in(contents["postings"])
        self._origins = {
            field: array.__array_interface__["data"][0] - contents["postings"].address
            for field, array in self.postings._asdict().items()
        }
        for field, array in self.postings._asdict().items():
            self._check(field, 0, 0 if field in _LARGE_ARRAYS else len(array))
        self._checked_ends = {0}
        self._changed: dict[str, pa.Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Segment, (self.path.parent, self.name)

    def exists(self) -> bool:
        return _file(self.path, "details").exists()

    def __len__(self) -> int:
        return len(self.postings.lengths)

    def check_postings(self, spans: NDArray[np.int64]) -> None:
        """Make sure of the documents and counts of some terms, given the bounds of each."""
        if not self._checked_ends.issuperset(spans[:, 1].tolist()):
            for start, end in spans.tolist():
                self._check_term(start, end)

    def occurrences(self, term: int, among: NDArray[np.int64] | None = None) -> NDArray[np.int64]:
        """Of one term: in all documents, or in those that have one of the places ``among``."""
        self._check_term(*self.postings.starts[term : term + 2].tolist())
        self._check("positions", *self.postings.position_starts[term : term + 2].tolist())
        return self.postings.occurrences(term, term + 1, among)

    def all_postings(self) -> Postings:
        self._postings.check_bytes(0, len(self._postings.contents))
        return self.postings

    @cached_property
    def patients(self) -> pa.DictionaryArray:
        return self.detail("patient_id")

    def rows_of(self, patient_ids: pa.Array) -> NDArray[np.int64]:
        return np.flatnonzero(np.asarray(pc.is_in(self.patients, patient_ids)))

    @property
    def details(self) -> list[str]:
        """The columns of ``DOCUMENTS``, but for the text, that some document may have."""
        names = self._stored_names
        names = [*names, *first_format.CHANGED] if first_format.MARK in names else names
        return [name for name in DOCUMENTS.names if name in names]

    def detail(self, column: str) -> pa.Array:
        """One of ``DOCUMENTS``. Text comes dictionary-encoded, but for ``note_id``."""
        if first_format.MARK in self._stored_names and column in first_format.CHANGED:
            if column not in self._changed:
                found = first_format.current_detail(column, self._stored_detail, self.texts)
                self._changed[column] = found
            return self._changed[column]
        if column in self._stored_names:
            return self._stored_detail(column)
        type = DOCUMENTS.field(column).type
        return pa.nulls(len(self), pa.dictionary(pa.int32(), TEXT) if type == TEXT else type)

    def documents(
        self, rows: NDArray[np.integer], wanted: Collection[str] = DOCUMENTS.names
    ) -> pa.Table:
        """The ``details`` and text of these rows, which must ascend."""
        columns = {
            name: self.detail(name).take(as_arrow(rows)).cast(DOCUMENTS.field(name).type)
            for name in self.details
            if name in wanted
        }
        return pa.table(columns | ({"text": self.texts(rows)} if "text" in wanted else {}))

    def texts(self, rows: NDArray[np.integer]) -> pa.ChunkedArray:
        """Only the batches that hold the rows are unpacked."""
        batches, firsts = np.unique(rows // _TEXTS_PER_BATCH, return_index=True)
        for block in 0, *(batches + 1).tolist(), -1:  # The schema, these batches, the footer.
            self._text.check_block(block)
        reader = arrow_reader(self._text.contents)
        places = np.split(rows % _TEXTS_PER_BATCH, firsts)[1:]
        wanted = zip(batches, map(as_arrow, places), strict=True)
        parts = [reader.get_batch(batch)[0].take(own) for batch, own in wanted]
        return pa.chunked_array(parts, pa.large_string())

    @cached_property
    def _stored_names(self) -> list[str]:
        return self._details_reader().schema.names

    def _stored_detail(self, column: str) -> pa.Array:
        return self._details_reader(self._stored_names.index(column)).get_batch(0).column(0)

    def _details_reader(self, *columns: int) -> pa.ipc.RecordBatchFileReader:
        self._details.check_block(0)
        return arrow_reader(self._details.contents, *columns)

    def _check_term(self, start: int, end: int) -> None:
        if end not in self._checked_ends:
            self._check("documents", start, end)
            self._check("counts", start, end)
            self._checked_ends.add(end)

    def _check(self, field: str, start: int, end: int) -> None:
        origin, width = self._origins[field], getattr(self.postings, field).itemsize
        self._postings.check_bytes(origin + start * width, origin + end * width)


def draft_segment(folder: Path, documents: pa.Table, postings: Postings) -> str:
    """Write a segment among an index's drafts, and give its name.

    A task may run twice, die halfway, or outlive its command. So each run has a name of its own,
    and never makes the folder, which the command deletes as it ends.
    """
    path = folder / DRAFTS / secrets.token_hex(8)
    arrays = {
        name: pa.LargeListArray.from_arrays([0, len(array)], array)
        for name, array in postings._asdict().items()
    }
    stated = [name for name in DOCUMENTS.names if name in documents.column_names and name != "text"]
    details = {
        name: _stored(name, documents[name].combine_chunks())
        for name in stated
        if documents[name].null_count < len(documents)
    }
    tables: dict[str, tuple[Any, ...]] = {
        "postings": (pa.table(arrays),),
        "details": (pa.table(details), "zstd"),
        "text": (documents.select(["text"]), "lz4", _TEXTS_PER_BATCH),
    }
    for part, table in tables.items():
        with _writing(_file(path, part), "xb"), pa.OSFile(str(_file(path, part)), "wb") as file:
            write_arrow(file, *table)
    blocks = _blocks({part: mapped(_file(path, part)) for part in _PARTS})
    write_new(_file(path, _CHECKSUMS), packed(blocks))
    return path.name


def accept_segment(folder: Path, name: str) -> Segment:
    """Move a finished draft into the index's folder. No task has waited for the disk."""
    for path in list((folder / DRAFTS).glob(f"{name}.*")):
        if path.suffix[1:] in (*_PARTS, _CHECKSUMS):  # Any other can be made again.
            with _writing(path, "rb+") as file:
                os.fsync(file.fileno())
        path.replace(folder / path.name)
    return Segment(folder, name)


def _stored(name: str, column: pa.Array) -> pa.Array:
    return column.dictionary_encode() if column.type == TEXT and name != "note_id" else column


def _file(segment: Path, part: str) -> Path:
    return segment.with_suffix(f".{part}")


def write_new(path: Path, contents: pa.Buffer | bytes) -> None:
    with _writing(path, "xb") as file:
        file.write(contents)


@contextmanager
def _writing(path: Path, mode: str) -> Iterator[IO[bytes]]:
    try:
        with open(path, mode, opener=partial(os.open, mode=0o600)) as file:
            yield file
    except OSError as error:
        raise StoreError(explained(error, path)) from error


def write_arrow(
    sink: pa.NativeFile, table: pa.Table, codec: str | None = None, rows: int | None = None
) -> None:
    options = pa.ipc.IpcWriteOptions(compression=codec, use_threads=False)
    with pa.ipc.new_file(sink, table.schema, options=options) as writer:
        writer.write_table(table.combine_chunks(), rows)


def mapped(path: Path) -> pa.Buffer:
    try:
        with pa.memory_map(str(path)) as file:
            return file.read_buffer()
    except FileNotFoundError as error:
        raise damaged(path) from error


def arrow_reader(contents: pa.Buffer, *columns: int) -> pa.ipc.RecordBatchFileReader:
    options = pa.ipc.IpcReadOptions(included_fields=list(columns), use_threads=False)
    return pa.ipc.open_file(contents, options=options)


def _postings_in(contents: pa.Buffer) -> Postings:
    return Postings(*(as_numpy(c.values) for c in arrow_reader(contents).get_batch(0).columns))


def _blocks(contents: Mapping[str, pa.Buffer]) -> dict[str, Blocks]:
    """Blocks are what is read together: a stretch of postings, all details, a batch of texts."""
    text = pa.BufferReader(contents["text"])
    text.seek(_MAGIC_BYTES)
    starts = {
        "postings": list(range(0, len(contents["postings"]), BLOCK_BYTES)),
        "details": [0],
        "text": [0, *(text.tell() for _ in pa.ipc.MessageReader.open_stream(text))],
    }
    return {part: Blocks.of(contents[part], starts[part]) for part in _PARTS}


def _add_checksums(path: Path, contents: Mapping[str, pa.Buffer]) -> dict[str, Blocks]:
    """Version 0.1 wrote none. Its segments are inspected whole: once, unless read-only."""
    part = "postings"
    try:
        arrow_reader(contents[part]).read_all().validate(full=True)
        if not is_consistent(postings := _postings_in(contents[part])):
            raise damaged(_file(path, part))
        for part in "details", "text":
            table = arrow_reader(contents[part]).read_all()
            table.validate(full=True)
            known = first_format.DETAILS if first_format.MARK in table.column_names else DOCUMENTS
            own = map(known.field, table.column_names)
            schema = _TEXT if part == "text" else pa.schema(own)
            if len(table.cast(schema)) != len(postings.lengths):
                raise damaged(_file(path, part))
        blocks = _blocks(contents)
    except (pa.ArrowException, OSError, ValueError, TypeError, AttributeError, KeyError) as error:
        raise damaged(_file(path, part)) from error
    with suppress(OSError, HkgdbError), replacing(_file(path, _CHECKSUMS), private=True) as draft:
        draft.write_bytes(packed(blocks))
    return blocks
