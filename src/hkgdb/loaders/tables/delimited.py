"""CSV and its relatives, in UTF-8.

Python's strict ``csv`` reader defines what a file means. Arrow, ten times faster but silent on
broken quoting, reads for as long as the file is so regular that the two cannot differ.
"""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import IO, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from hkgdb.compute.parallel import map_tasks
from hkgdb.core.arrays import Integers
from hkgdb.core.errors import InputError
from hkgdb.loaders.tables.grid import (
    BATCH_ROWS,
    MAX_TITLE_ROWS,
    Grid,
    Source,
    columns_of,
    decompressed,
)

SEPARATORS = ",\t;|"
MAX_LINE_BYTES = 32 << 20
MAX_HEADER_CHARACTERS = 4 << 20
MAX_COLUMNS = 50_000
BLOCK_BYTES = 12 << 20
_OPENING_CHARACTERS = 1 << 18
_QUOTE = ord('"')
_KEPT_SPACE = "\udc20"  # No UTF-8 text has it.


def delimited_grids(path: Source, plain_tabs: bool = False) -> Iterator[Grid]:
    """Each of the first rows, under each separator, as a possible header.

    With ``plain_tabs``, quotes below a tab-separated header that has none are plain text.
    """
    opening, size = [], 0
    for line in islice(text_lines(path), MAX_TITLE_ROWS):
        opening.append(line)
        if (size := size + len(line)) > _OPENING_CHARACTERS:
            break
    for number, line in enumerate(opening, start=1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            with suppress(csv.Error):
                start = line[:MAX_HEADER_CHARACTERS]
                header = next(csv.reader([start], delimiter=separator, skipinitialspace=True))
                quoting = not (plain_tabs and separator == "\t" and '"' not in line)
                body = _Body(path, separator, len(header), number, quoting)
                fits = start == line and len(header) <= MAX_COLUMNS
                batches = body.batches if fits else partial(_refuse_header, path, number)
                yield Grid(header[:MAX_COLUMNS], number, batches, _Lines(body))


def _refuse_header(path: Source, line: int) -> NoReturn:
    message = (
        f"the header has over {MAX_COLUMNS:,} columns or 4 MB. Keep the columns that you need."
    )
    raise InputError.at(str(path), line, message)


@dataclass(frozen=True)
class _Body:
    """The rows below the header on ``header_line``."""

    path: Source
    separator: str
    width: int
    header_line: int
    quoting: bool

    def batches(self) -> Iterator[list[pa.Array]]:
        done = yield from self._regular_batches()
        if done is None:
            return
        rows: list[list[str]] = []
        size = 0
        for _, cells in islice(self._rows(), done, None):
            rows.append(cells)
            size += sum(map(len, cells)) + self.width
            if len(rows) == BATCH_ROWS or size > BLOCK_BYTES:
                yield columns_of(rows, self.width)
                rows, size = [], 0
        yield columns_of(rows, self.width)

    def lines(self, rows: int) -> list[int]:
        """Where each of the first rows starts."""
        found = []
        with suppress(InputError):  # The message in hand is about an earlier row.
            for line, _ in islice(self._rows(), rows):
                found.append(line)
        return found

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """A cell keeps its first spaces, as a note's offsets need, unless a quote follows them."""
        csv.field_size_limit(MAX_LINE_BYTES)
        text = islice(text_lines(self.path), self.header_line, None)
        first_space = re.compile(rf' (?<![^{re.escape(self.separator)}] )(?! *+")')
        reader = csv.reader(
            map(partial(first_space.sub, _KEPT_SPACE), text),
            delimiter=self.separator,
            skipinitialspace=self.quoting,
            strict=True,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
        )
        line = self.header_line + 1
        try:
            for row in reader:
                if cells := [cell.replace(_KEPT_SPACE, " ") for cell in row]:
                    yield line, cells if len(cells) == self.width else self._fitted(cells, line)
                line = self.header_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError.at(
                str(self.path),
                line,
                f"the quotes in this row do not pair up ({error}). "
                "Put the whole cell in quotes, and double each quote inside it.",
            ) from error

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        """Spreadsheets leave out empty cells at the end of a row, or add some."""
        if "".join(cells[self.width :]).strip():
            raise InputError.at(
                str(self.path),
                line,
                f"this row has {len(cells)} cells and the header has {self.width}. "
                f"Put quotes around any cell that holds {self.separator!r}.",
            )
        return (cells + [""] * self.width)[: self.width]

    def _regular_batches(self) -> Generator[list[pa.Array], None, int | None]:
        """Returns how many rows came before the first irregular block, if there is one."""
        done = 0
        with decompressed(self.path) as file:
            blocks = _blocks(file, self.quoting)
            first = next(blocks)
            header = re.match(rb"(?:[^\r\n]*+(?:\r\n?|\n)){%d}" % self.header_line, first)
            opening = [first[header.end() if header else len(first) :], *islice(blocks, 1)]
            every = chain(opening, blocks) if len(opening) > 1 else opening  # One needs no thread.
            for table in map_tasks(self._parsed, every):
                if table is None:
                    return done
                done += len(table)
                yield [column.chunk(0) for column in table.columns]
        return None

    def _parsed(self, block: memoryview) -> pa.Table | None:
        content = np.frombuffer(block, np.uint8)
        quotes = np.flatnonzero(self.quoting and content == _QUOTE)
        if (quoted := len(quotes) > 0) and not self._is_regular(content, quotes):
            return None
        names = [str(i) for i in range(self.width)]
        types = dict.fromkeys(names, pa.large_string())
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    column_names=names, block_size=len(block) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, quote_char=quoted and '"', newlines_in_values=quoted
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=types, check_utf8=content.max(initial=0) > 127
                ),
            ).combine_chunks()
        except pa.ArrowInvalid:
            return None

    def _is_regular(self, content: NDArray[np.uint8], quotes: Integers) -> bool:
        """Whether each quote opens a cell, closes one, is doubled in one, or is in one unquoted.

        The last is rare, and only the slow pattern can tell it.
        """
        bounds = np.frombuffer(f'"\r\n{self.separator}'.encode(), np.uint8)
        beside = (content.take(at, mode="clip") for at in (quotes[::2] - 1, quotes[1::2] + 1))
        if len(quotes) % 2 == 0 and all(np.isin(one, bounds, kind="sort").all() for one in beside):
            return True
        bar = re.escape(self.separator)
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" \r\n{bar}][^\r\n{bar}]*)?)'
        regular = rf"\A{cell}(?:[\r\n{bar}]{cell})*\z"
        return pc.match_substring_regex(pa.scalar(content.tobytes()), regular).as_py()


class _Lines:
    """Reads only as far as it is asked, so that a fault at the top of a long file shows at once."""

    def __init__(self, body: _Body) -> None:
        self._body, self._known = body, list[int]()

    def __call__(self, row: int) -> int:
        if row >= len(self._known):
            self._known = self._body.lines(2 * row + 1)
        return self._known[row]


def _blocks(file: IO[bytes], quoting: bool) -> Iterator[memoryview]:
    """The file in pieces that end at a line break outside quotes; empty where there is none."""
    block = file.read(BLOCK_BYTES)
    while more := file.read(BLOCK_BYTES):
        end = len(block)
        quotes = np.count_nonzero(np.frombuffer(block, np.uint8) == _QUOTE) if b'"' in block else 0
        while end == len(block) or (quoting and quotes % 2 and end):
            start = max(block.rfind(b"\n", 0, end), 0)
            quotes -= block.count(b'"', start, end)
            end = start
        yield memoryview(block)[:end]
        block = block[end:] + more
    yield memoryview(block)


def text_lines(path: Source) -> Iterator[str]:
    with decompressed(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", newline="")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_BYTES), ""), start=1):
            if len(line) == MAX_LINE_BYTES:
                limit = f"{MAX_LINE_BYTES >> 20} MB"
                raise InputError.at(str(path), number, f"this line is over {limit}. Split it.")
            if not line.isascii() and re.search("[\udc80-\udcff]", line):
                message = "this is not UTF-8 text. Save the file as 'CSV UTF-8'."
                message += " For records, --encoding can name its encoding instead."
                raise InputError.at(str(path), number, message)
            yield line
