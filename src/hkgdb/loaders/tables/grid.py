"""What every tabular format offers: candidate header rows, and the text cells under one."""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Literal, Protocol

import pyarrow as pa

from hkgdb.core.errors import InputError
from hkgdb.loaders.tables import compression

LineOf = Callable[[int], int]

MAX_TITLE_ROWS = 100
BATCH_ROWS = 100_000
PARQUET_SUFFIXES = (".parquet", ".pq")


class Source(Protocol):
    """A file on disk, on a store or in a zip. Its ``str`` is for messages."""

    @property
    def name(self) -> str: ...
    def is_file(self) -> bool: ...
    def is_dir(self) -> bool: ...
    def open(self, mode: Literal["rb"]) -> IO[bytes]: ...


@dataclass(frozen=True)
class FileView:
    """A ``Source`` that is another file, with something more that its reader needs to know."""

    file: Source

    def __str__(self) -> str:
        return str(self.file)

    @property
    def name(self) -> str:
        return self.file.name

    def is_file(self) -> bool:
        return self.file.is_file()

    def is_dir(self) -> bool:
        return False

    def open(self, mode: str = "rb") -> IO[bytes]:
        return self.file.open("rb")


@dataclass(frozen=True)
class EncodedFile(FileView):
    """A text file in an encoding that the user named. ``decompressed`` gives it as UTF-8."""

    encoding: str

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except LookupError:
            message = f"There is no encoding named {self.encoding!r}. Give one such as cp1252."
            raise InputError(message) from None


@dataclass(frozen=True)
class Partition(FileView):
    """A Parquet file with the further columns that folders such as ``sex=F/`` give all its rows."""

    columns: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a header row and the rows below it.

    ``batches`` yields a text array per header cell, from row ``start`` on. ``line_of`` gives a
    row's line in the file; it may read the file again, so it is for messages only.
    """

    header: Sequence[str]
    line: int | None
    batches: Callable[[], Iterator[list[pa.Array]]]
    line_of: LineOf
    sheet: str = ""
    start: int = 0
    numeric: Collection[int] = ()  # The columns in which the file stores some cell as a number.


def lines_from(first: int) -> LineOf:
    """For a file that has each row on one line."""
    return lambda row: first + row


def format_suffix(path: Source) -> str:
    """The suffix under any compression: ``.csv`` for ``VISITS.CSV.GZ``."""
    name = PurePath(path.name.lower())
    return PurePath(name.stem).suffix if name.suffix in compression.SUFFIXES else name.suffix


@contextmanager
def decompressed(path: Source) -> Iterator[IO[bytes]]:
    """The bytes of a file, decompressed as its suffix says."""
    if not path.is_file():
        cause = "this is a folder" if path.is_dir() else "there is no such file"
        raise InputError.at(str(path), None, f"{cause}. Give the path of a file.")
    suffix = PurePath(path.name.lower()).suffix
    with path.open("rb") as file, compression.unpacking(path):
        stream = (
            compression.unpacked(path, suffix, file) if suffix in compression.SUFFIXES else file
        )
        if not isinstance(path, EncodedFile):
            yield stream
            return
        try:
            text = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), path.encoding, "utf-8")
            yield io.BufferedReader(text)
        except UnicodeError:
            message = f"this is not {path.encoding} text. Check --encoding."
            raise InputError.at(str(path), None, message) from None


def read_whole(path: Source, stream: IO[bytes], most: int, remedy: str) -> bytes:
    """The rest of a stream, if that is at most ``most`` bytes."""
    content = io.BytesIO()
    while piece := stream.read(1 << 20):
        if content.tell() + len(piece) > most:
            limit = f"{most >> 30} GB" if most >> 30 else f"{most >> 20} MB"
            raise InputError.at(str(path), None, f"this is over {limit}. {remedy}")
        content.write(piece)
    return content.getvalue()


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """Rows that all have ``width`` cells, as columns."""
    return [pa.array([row[i] for row in rows], pa.string()) for i in range(width)]
