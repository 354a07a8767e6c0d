"""Which format the user's files are in."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.loaders.ehr import fhir, mimic
from hkgdb.loaders.ehr.table_set import table_name
from hkgdb.loaders.records import nhamcs, notes, phenopackets, text_files, wide
from hkgdb.loaders.records.columns import ROW_KEYS, Columns, Header
from hkgdb.loaders.records.files import (
    Paths,
    common_folder,
    files_in,
    given_paths,
    is_container,
    with_partition,
)
from hkgdb.loaders.records.formats import FORMATS
from hkgdb.loaders.records.request import Options, Request
from hkgdb.loaders.tables.delimited import SEPARATORS
from hkgdb.loaders.tables.grid import (
    PARQUET_SUFFIXES,
    EncodedFile,
    Source,
    decompressed,
    format_suffix,
)
from hkgdb.loaders.tables.reading import WORKBOOK_SUFFIXES, column_key, headers

log = logging.getLogger(__name__)

Sorted = dict[str, list[Source]]

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", *PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES)
_JSON_SUFFIXES = (*fhir.SUFFIXES, *phenopackets.ARCHIVE_SUFFIXES)
_DOCUMENTATION = re.compile(r"codebook|dictionary|documentation|manual|layout")
_OPENING_BYTES = 1 << 16
_EMPTY = "the file is empty. Check how it was exported."
_UNKNOWN = (
    "the format is not clear. A table needs one of these headers: record_id, kind, concept "
    "(mentions); note_id, text (notes); record_id with icd or chief_complaint (visits); columns "
    "like disease:flu and symptom:fever (wide). Name your own with --column note_id=ReportNo, "
    "or give --format to learn what is missing."
)


def recognise(
    paths: Paths, format: str | None, options: Options, *, notes_first: bool = False
) -> list[Request]:
    """A request per format found. With ``notes_first``, a table with id and text is notes."""
    if format is not None and format not in FORMATS:
        raise NotFoundError.among("format", format, FORMATS)
    given = given_paths(paths)
    encoded = partial(_encoded, options.encoding)
    contents = {
        path: [with_partition(file, path, options.columns) for file in encoded(files_in(path))]
        for path in filter(is_container, given)
    }
    singles = encoded([path for path in given if path not in contents])
    found = _system(format, [*singles, *(file for files in contents.values() for file in files)])
    used = {str(file) for files in found.values() for file in files}
    sorter = _Sorter(format, notes_first, options.columns)
    for path, files in [*contents.items(), (None, singles)]:
        unread = sum(str(file) not in used for file in files)
        if unread == len(files) and not (format and used):
            more = sorter.singly(files) if path is None else sorter.in_folder(str(path), files)
            found = _joined(found, more)
        elif unread and (path is None or unread == len(files)):
            log.info(
                "%d of the files given are not tables that %s reads.", unread, next(iter(found))
            )
    root = common_folder(contents, singles)
    return [Request(name, files, root, options, not contents) for name, files in found.items()]


def _encoded(encoding: str | None, files: Sequence[Source]) -> list[Source]:
    """Workbooks, Parquet, SAS and JSON each fix or state their own encoding."""
    own = (*PARQUET_SUFFIXES, *WORKBOOK_SUFFIXES, nhamcs.SAS_SUFFIX, *_JSON_SUFFIXES)
    return [
        EncodedFile(f, encoding) if encoding and format_suffix(f) not in own else f for f in files
    ]


def _system(format: str | None, files: Sequence[Source]) -> Sorted:
    """The tables of OMOP or MIMIC, which may lie under several paths."""
    for name in filter(lambda name: FORMATS[name].tables, [format] if format else FORMATS):
        tables = list(FORMATS[name].tables)
        names = [table_name(file, tables) for file in files]
        own = [file for file, table in zip(files, names, strict=True) if table]
        # A table of the user's own may well be called admissions.csv.
        first = files[names.index(tables[0])] if tables[0] in names else None
        is_own = FORMATS[name].is_own
        if first and (format or (len(own) > 1 and (not is_own or is_own(first)))):
            if (
                name == "mimic-ed"
                and not format
                and any(table_name(f, ["admissions"]) for f in files)
            ):
                log.info("Reading the ED stays. For the admissions, use --format mimic-iv.")
            return {name: own}
        if format:
            raise InputError(f"{name} needs the table {tables[0]}. Give the folder that holds it.")
    return {}


def _joined(first: Sorted, second: Sorted) -> Sorted:
    """A file under two of the paths counts once."""
    both = {name: first.get(name, []) + second.get(name, []) for name in first | second}
    return {name: list({str(f): f for f in files}.values()) for name, files in both.items()}


class _Sorter:
    """Sorts files by their suffixes and headers."""

    def __init__(self, format: str | None, notes_first: bool, columns: Columns) -> None:
        self._format, self._notes_first, self._columns = format, notes_first, columns
        names = (*ROW_KEYS, "note_id", "kind", "RFV1", *wide.LABELS, "0", "1")
        self._table_cells = {column_key(s) for name in names for s in columns.spellings(name)}

    def singly(self, files: Sequence[Source]) -> Sorted:
        """Files that the user named, all of which must be read."""
        if self._format:
            return {self._format: list(files)} if files else {}
        found, unknown = self._sorted(files)
        if not unknown:
            return found
        if not self._notes_first:
            is_empty = not any("".join(row).strip() for row in headers(unknown[0]))
            raise InputError.at(str(unknown[0]), None, _EMPTY if is_empty else _UNKNOWN)
        return _joined(found, {"notes": unknown})

    def in_folder(self, folder: str, files: Sequence[Source]) -> Sorted:
        """The files of a folder, which may hold code lists and documentation as well."""
        readable = (*_TABLE_SUFFIXES, nhamcs.SAS_SUFFIX, *fhir.SUFFIXES, *text_files.SUFFIXES)
        suffixes = {
            "text": text_files.SUFFIXES,
            "fhir": fhir.SUFFIXES,
            "phenopackets": phenopackets.SUFFIXES,
        }.get(self._format or "")
        candidates = [
            file
            for file in files
            if format_suffix(file) in (suffixes or readable)
            and not table_name(file, mimic.NOTE_DETAIL_TABLES)
        ]
        unknown: list[Source]
        if self._format and suffixes:
            found, unknown = {self._format: candidates} if candidates else {}, []
        else:
            found, unknown = self._sorted(candidates)
            found = self._chosen(folder, found)
        taken = [file for files in found.values() for file in files]
        alike = {format_suffix(file) for file in taken}
        # One of several parts that cannot be read must not go missing.
        if odd := [file for file in unknown if not taken or format_suffix(file) in alike]:
            found = _joined(found, self.singly(odd))
        elif not taken:
            wanted = f"{self._format} files" if self._format else "tables, text files or FHIR files"
            raise InputError.at(folder, None, f"there are no {wanted} here. Check the path.")
        if unread := len(files) - len(taken) - len(odd):
            log.info(
                "%s: %d of %d files hold no records and were not read.", folder, unread, len(files)
            )
        return found

    def _chosen(self, folder: str, found: Sorted) -> Sorted:
        """Text files among tables are documentation only if their names say so."""
        if self._format:
            return {name: files for name, files in found.items() if name == self._format}
        others = {name: files for name, files in found.items() if name != "text"}
        if others and not all(_DOCUMENTATION.search(f.name.lower()) for f in found.get("text", ())):
            message = f"this holds both text files and {', '.join(others)}. Choose with --format."
            raise InputError.at(folder, None, message)
        return others or found

    def _sorted(self, files: Sequence[Source]) -> tuple[Sorted, list[Source]]:
        found: defaultdict[str | None, list[Source]] = defaultdict(list)
        for file in files:
            suffix = format_suffix(file)
            if suffix in fhir.SUFFIXES and fhir.is_fhir(file):
                found["fhir"].append(file)
            elif suffix in _JSON_SUFFIXES:
                found["phenopackets" if phenopackets.is_phenopacket(file) else None].append(file)
            elif suffix in text_files.SUFFIXES:
                found[(self._may_be_a_table(file) and self._by_header(file)) or "text"].append(file)
            elif suffix == nhamcs.SAS_SUFFIX:
                found["nhamcs"].append(file)
            else:
                found[self._by_header(file)].append(file)
        return {name: files for name, files in found.items() if name}, found[None]

    def _by_header(self, file: Source) -> str | None:
        rows = list(headers(file))
        only = self._format
        if not only and self._notes_first and self._columns.header_with(rows, *notes.REQUIRED):
            return "notes"
        may_be_note = format_suffix(file) in text_files.SUFFIXES
        for name in [only] if only else FORMATS:
            find = FORMATS[name].find_header
            if find and (header := find(rows, self._columns)):
                # A line of a note may well read "fever, cough" or "Patient | Date | Diagnosis".
                doubtful = may_be_note and name in ("wide", "visits")
                if not doubtful or self._heads_a_table(header, rows, name):
                    return name
        return None

    def _may_be_a_table(self, file: Source) -> bool:
        """A quick look, since a folder may have a million notes."""
        with decompressed(file) as stream:
            opening = stream.read(_OPENING_BYTES).decode(errors="replace")
        uncached = column_key.__wrapped__  # The cache must not fill with patients' notes.
        cells = uncached(re.sub(f'[{SEPARATORS}"\r\n]', ",", opening)).split(",")
        return not self._table_cells.isdisjoint(cells)

    def _heads_a_table(self, header: Header, rows: Sequence[Header], format: str) -> bool:
        """Every line below has as many cells. ``rows`` has each line once for each separator."""
        step = len(SEPARATORS)
        lines = [rows[i : i + step] for i in range(0, len(rows), step) if i > rows.index(header)]
        below = [line for line in lines if any("".join(row).strip() for row in line)]
        regular = below and all(len(header) in map(len, line) for line in below)
        known_rows = any(self._columns.found(header, name) for name in ROW_KEYS)
        return bool(regular) and (known_rows or format == "wide")
