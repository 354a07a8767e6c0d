"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from hkgdb.core.errors import InputError
from hkgdb.loaders.grids.grid import MAX_TITLE_ROWS, Grid, Source, columns_of, decompressed

MAX_WORKBOOK_BYTES = 1 << 30


def workbook_grids(path: Source) -> Iterator[Grid]:
    """Each of the first rows of each sheet, as a possible header."""
    for name, rows in _sheets(path):
        for number, row in enumerate(rows[:MAX_TITLE_ROWS], start=1):
            lines = partial(range, number + 1, len(rows) + 1)
            yield Grid(_texts(row), number, partial(_batches, rows, number), lines, name)


def _sheets(path: Source) -> Iterator[tuple[str, Sequence[Sequence[object]]]]:
    with decompressed(path) as file:
        content = io.BytesIO(file.read(MAX_WORKBOOK_BYTES))
        members = zipfile.ZipFile(content).infolist() if zipfile.is_zipfile(content) else []
    if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
        raise InputError.at(str(path), None, "the workbook unpacks to over 1 GB. Save it as CSV.")
    try:
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield name, sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        message = f"this is not a readable workbook ({error}). Save it again, or as CSV."
        raise InputError.at(str(path), None, message) from error


def _batches(rows: Sequence[Sequence[object]], start: int) -> Iterator[list[pa.Array]]:
    yield columns_of([_texts(row) for row in rows[start:]], len(rows[0]))


def _texts(row: Sequence[object]) -> list[str]:
    """A workbook holds every number as a float; an id or a count has no decimal point."""
    return [str(c).removesuffix(".0") if isinstance(c, float) else str(c) for c in row]
