"""The files under the paths and URLs that a user gave, and what provenance may say of them."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.errors import InputError
from hkgdb.core.provenance import SourceFile
from hkgdb.loaders.records.columns import USUAL_NAMES, Columns
from hkgdb.loaders.records.worker_access import from_anywhere, workers_can_read
from hkgdb.loaders.tables.compression import ZipMember, zip_members
from hkgdb.loaders.tables.grid import PARQUET_SUFFIXES, FileView, Partition, Source, format_suffix
from hkgdb.loaders.tables.reading import headers
from hkgdb.storage.files import StrPath
from hkgdb.storage.remote import Location, RemotePath, locations

Paths = StrPath | RemotePath | Iterable[StrPath | RemotePath]

_LEFTOVERS = (".", "__macosx", "~$", "_success", "_temporary", "_metadata", "_common_metadata")
_PAPERWORK = ("readme", "license", "licence", "changelog", "sha256sums")
_EXPORT_LOGS = ("manifest.json", "log.ndjson")
_VERSIONED_TABLE = re.compile(r"/_delta_log/|/metadata/[^/]*\.metadata\.json$")
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")


def given_paths(paths: Paths) -> list[Location]:
    """One path or many, each once, all of which exist."""
    found = {p.resolve() if isinstance(p, Path) else str(p): p for p in locations(paths)}
    if not found:
        raise InputError("No input was given. Name a file or a folder.")
    for path in found.values():
        if not path.exists():
            raise InputError.at(str(path), None, "there is no such file or folder. Check the path.")
    return list(found.values())


def is_container(path: Location) -> bool:
    return _is_zip(path) or path.is_dir()


def files_in(path: Location) -> list[Source]:
    """The data files below a folder or in a zip, in order of name."""
    files = sorted(_below(path), key=full_name)
    if any(_VERSIONED_TABLE.search(full_name(file)) for file in files):
        message = (
            "this holds a Delta or Iceberg table, whose files keep rows that were deleted or "
            "corrected. Export the table as plain Parquet or CSV."
        )
        raise InputError.at(str(path), None, message)
    return files


def with_partition(file: Source, folder: Location, columns: Columns) -> Source:
    """Spark and Hive move a column out of the files, into the names of the folders below one."""
    if format_suffix(file) not in PARQUET_SUFFIXES:
        return file
    moved = dict(_PARTITION.findall(full_name(file).removeprefix(full_name(folder))))
    ours = [name for name in USUAL_NAMES if moved and columns.found(list(moved), name)]
    lacking = [name for name in ours if not columns.header_with(headers(file), name)]
    cells = tuple(
        (key, "" if cell == "__HIVE_DEFAULT_PARTITION__" else unquote(cell))
        for key, cell in moved.items()
        if any(columns.found([key], name) for name in lacking)
    )
    return Partition(file, cells) if cells else file


def full_name(file: Source) -> str:
    """The absolute path or the URL, with forward slashes on every platform."""
    file = _stored(file)
    if isinstance(file, ZipMember):
        return f"{full_name(file.place)}/{file.entry.filename}"
    return os.path.abspath(file).replace(os.sep, "/") if isinstance(file, Path) else str(file)  # noqa: PTH100


def is_remote(file: Source) -> bool:
    file = _stored(file)
    return isinstance(file.place if isinstance(file, ZipMember) else file, RemotePath)


def common_folder(containers: Iterable[Source], files: Iterable[Source]) -> str:
    """The deepest folder, as a ``full_name``, that is or holds the containers and the files."""
    folders = [full_name(container).rstrip("/").split("/") for container in containers]
    folders += [full_name(file).split("/")[:-1] for file in files]
    return "/".join(os.path.commonprefix(folders))  # noqa: RUF071


def source_files(files: Sequence[Source], named: bool) -> list[SourceFile]:
    """Each stored file with its digest; unless ``named``, one digest of them all and no names."""
    stored = list(
        dict.fromkeys(f.place if isinstance(f, ZipMember) else f for f in map(_stored, files))
    )
    each = spread_tasks if workers_can_read(stored) else map
    sources = list(each(SourceFile.of, map(from_anywhere, stored)))  # type: ignore[arg-type]
    if named:
        return sources
    digests = "".join(sorted(f"{source.sha256}\n" for source in sources))
    name = f"{len(sources):,} file{'s' * (len(sources) != 1)}"
    return [SourceFile(name, hashlib.sha256(digests.encode()).hexdigest())]


def _stored(file: Source) -> Source:
    return file.file if isinstance(file, FileView) else file


def _below(path: Location) -> Iterator[Source]:
    if _is_zip(path) and not path.is_dir():
        yield from (file for file in zip_members(path) if _is_data(file.entry.filename))
    elif isinstance(path, RemotePath):
        for file in (file for name, file in path.files().items() if _is_data(name)):
            yield from _below(file) if _is_zip(file) else [file]
    else:
        for child in filter(lambda child: _is_data(child.name), path.iterdir()):
            yield from _below(child) if is_container(child) else [child]


def _is_zip(path: Location) -> bool:
    return path.name.lower().endswith(".zip")


def _is_data(path: str) -> bool:
    """Not hidden, not left by a Mac, Spark or an open spreadsheet, and not a licence or a log."""
    other = (*_LEFTOVERS, *_PAPERWORK, *_EXPORT_LOGS)
    return not any(name.startswith(other) for name in path.lower().split("/"))
