"""The one way from files of any format to entries, here or on a cluster's workers."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import TypeVar

from hkgdb.compute.background import in_background
from hkgdb.compute.cluster import current_scheduler
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.entries import SIMULATED_BY, Entries
from hkgdb.core.provenance import SourceFile, Sources
from hkgdb.loaders.ehr.table_set import table_name
from hkgdb.loaders.records.files import is_remote, source_files
from hkgdb.loaders.records.formats import FORMATS
from hkgdb.loaders.records.nhamcs import SAS_SUFFIX
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.records.worker_access import from_anywhere, workers_can_read
from hkgdb.loaders.tables.dates import YEAR_LAST
from hkgdb.loaders.tables.grid import Source, format_suffix
from hkgdb.loaders.tables.reading import column_key, headers

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# Some entries, or a request by which a worker reads them for itself.
Part = Entries | Request

MAX_NAMED_FILES = 5


def read_entries(part: Part) -> Iterator[Entries]:
    """The entries, less those that say nothing of the patient, which are counted."""
    for entries in FORMATS[part.format].read(part) if isinstance(part, Request) else [part]:
        if "aside" in entries.rows:
            reasons = entries.rows["aside"]
            counts = Counter(entries.set_aside) + Counter(reasons.value_counts().to_dict())
            rows = entries.rows[reasons.isna()].drop(columns="aside")
            entries = replace(entries, rows=rows, set_aside=counts)
        yield entries


def parts(requests: Iterable[Request]) -> Iterator[Part]:
    """Parts of Parquet files where a cluster's workers can read them, and else entries."""
    for request in requests:
        if FORMATS[request.format].in_parts and workers_can_read(request.files):
            for file in request.files:
                yield from _file_parts(request, file)
        else:
            if current_scheduler():
                log.info("This machine reads the %s input, and sends it on.", request.format)
            yield from read_entries(request)


def map_entries(function: Callable[[Entries], Result], parts: Iterable[Part]) -> Iterator[Result]:
    """``function`` of each batch, in order. Finding a line may take an open file, so none can."""
    tasks = (replace(p, line_of=None) if isinstance(p, Entries) else p for p in parts)
    return chain.from_iterable(spread_tasks(partial(_mapped, function), tasks))


def sources_of(requests: Sequence[Request]) -> Sources:
    terms = (FORMATS[request.format].terms for request in requests)
    simulated = all(_is_simulated(request, file) for request in requests for file in request.files)
    return Sources(tuple(dict.fromkeys(filter(None, terms))), simulated)


def files_read(requests: Sequence[Request]) -> Callable[[], list[SourceFile]]:
    """The call that gives the files with their checksums, which another thread begins on now.

    A store's files wait for the call, since not every store lets two threads read one file.
    """

    def files() -> list[SourceFile]:
        return list(chain.from_iterable(map(_files_read, requests)))

    remote = any(is_remote(file) for request in requests for file in request.files)
    return cache(files) if remote else in_background(files)


def _files_read(request: Request) -> list[SourceFile]:
    """Names that could be patients' are left out: those in a folder, or of many files at once."""
    format = FORMATS[request.format]
    few_tables = (
        format.find_header and request.chosen_singly and len(request.files) <= MAX_NAMED_FILES
    )
    unread = [name for name, type in format.tables.items() if type not in request.options.types]
    read = [file for file in request.files if not table_name(file, unread)]
    return source_files(read, named=format.standard_names or bool(few_tables))


def _is_simulated(request: Request, file: Source) -> bool:
    """A table says so by having the column ``simulated_by``."""
    find_header, columns = FORMATS[request.format].find_header, request.options.columns
    if not find_header or format_suffix(file) == SAS_SUFFIX:
        return False
    for row in headers(file):
        if (marked := columns.found(row, SIMULATED_BY)) or find_header([row], columns):
            return marked
    return False


def _mapped(function: Callable[[Entries], Result], part: Part) -> list[Result]:
    return list(map(function, read_entries(part)))


def _file_parts(request: Request, file: Source) -> Iterator[Part]:
    from hkgdb.loaders.tables.parquet import first_cells, parquet_parts

    pieces = parquet_parts(from_anywhere(file))
    first, dates = pieces[0], set(map(column_key, request.options.columns.spellings("date")))
    written = {name for name in first.names if column_key(name) in dates} - {*first.date_names}
    # Whether 01/02/2024 is in January may show only in another part.
    if any(re.match(YEAR_LAST, cell) for name in written for cell in first_cells(first, name)):
        log.info("%s: its dates must be read in order, so this machine reads it.", file)
        yield from read_entries(replace(request, files=[file]))
        return
    header = replace(first, groups=range(0), rows=range(0))
    for _ in read_entries(replace(request, files=[header])):
        pass  # No row is read, but the user hears about the header from this process.
    yield from (replace(request, files=[piece]) for piece in pieces)
