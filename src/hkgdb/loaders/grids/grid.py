"""What every tabular format offers: candidate header rows, and the text cells under one."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa
from fsspec.compression import compr
from fsspec.utils import infer_compression

from hkgdb.core.errors import InputError

Source = Path | zipfile.Path

MAX_TITLE_ROWS = 100
BATCH_ROWS = 100_000


@dataclass(frozen=True)
class Grid:
    """One way to read a file: a header row and the rows below it.

    ``batches`` yields a text array per header cell. ``lines`` gives the line in the file of each
    row; it may read the file again, so it is for messages only.
    """

    header: Sequence[str]
    line: int | None
    batches: Callable[[], Iterator[list[pa.Array]]]
    lines: Callable[[], Sequence[int]]
    sheet: str = ""


def format_suffix(path: Source) -> str:
    """The suffix under any compression: ``.csv`` for ``VISITS.CSV.GZ``."""
    name = PurePath(path.name.lower())
    return PurePath(name.stem).suffix if infer_compression(str(name)) else name.suffix


@contextmanager
def decompressed(path: Source) -> Iterator[IO[bytes]]:
    """The bytes of a file, decompressed as its suffix says."""
    if not path.is_file():
        cause = "this is a folder" if path.is_dir() else "there is no such file"
        raise InputError.at(str(path), None, f"{cause}. Give the path of a file.")
    compression = infer_compression(path.name.lower())
    with path.open("rb") as file:
        try:
            if compression == "zip" and len(zipfile.ZipFile(file).namelist()) != 1:
                raise zipfile.BadZipFile("it must hold exactly one file")
            yield compr[compression](file, mode="rb")
        except (EOFError, OSError, zlib.error, LZMAError, zipfile.BadZipFile) as error:
            message = f"the file cannot be unpacked ({error}). Copy or export it again."
            raise InputError.at(str(path), None, message) from error


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """Rows that all have ``width`` cells, as columns."""
    return [pa.array([row[i] for row in rows], pa.string()) for i in range(width)]
