"""Where the two files of a KGX graph are: side by side, in a folder, or in an archive."""

import re
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.graphs.json_tables import first_key
from hkgdb.loaders.tables.compression import check_swelling, unpacking, zip_members
from hkgdb.loaders.tables.grid import Source, format_suffix
from hkgdb.loaders.tables.reading import has_columns

TRIPLE = ("subject", "predicate", "object")

_PART = re.compile(r"(?!\._)(.*)(nodes|edges)(\.(?:tsv|csv|jsonl)(?:\.\w+)?)", re.IGNORECASE)


@dataclass(frozen=True)
class KgxFiles:
    """``inputs`` are the files on disk. One JSON file holds the nodes with the ``edges``."""

    edges: Source
    nodes: Source | None
    inputs: tuple[Path, ...]


def kgx_files(path: Path) -> KgxFiles | None:
    """None if ``path`` is no KGX. ``g.kgx`` stands for the files that ``export`` names after it."""
    if members := _members(path):
        edges = _only(path, members, "edges")
        nodes = _only(path, members, "nodes") if _parts(members, "nodes") else None
        inputs = [file for file in (edges, nodes) if isinstance(file, Path)]
        return KgxFiles(edges, nodes, tuple(inputs or [path]))
    if format_suffix(path) == ".json":
        return KgxFiles(path, None, (path,)) if first_key(path) in ("nodes", "edges") else None
    table, beside = _beside(path, "edges") or path, _beside(path, "nodes")
    if format_suffix(table) == ".jsonl" or has_columns(table, TRIPLE):
        return KgxFiles(table, beside, (table, beside) if beside else (table,))
    return None


def _members(path: Path) -> Sequence[Source]:
    """The files of a folder, an archive or an export; none for a single file."""
    if path.is_dir():
        return sorted(path.iterdir()) or [path]
    if not path.exists():
        stem = re.sub(r"\.kgx(\.tsv)?$", "", path.name, flags=re.IGNORECASE)
        return [path.with_name(f"{stem}_{part}.tsv") for part in ("edges", "nodes")]
    if path.suffix.lower() == ".zip":
        return members if len(members := zip_members(path)) > 1 else []
    if format_suffix(path) not in (".tar", ".tgz"):
        return []
    with unpacking(path, (tarfile.TarError, EOFError, OSError)):
        archive = tarfile.open(path)  # noqa: SIM115  # It stays open while its members are in use.
        entries = [entry for entry in archive if entry.isfile()]
    check_swelling(path, sum(entry.size for entry in entries), path.stat().st_size)
    return [_TarMember(path, archive, entry) for entry in entries] or [path]


def _parts(files: Sequence[Source], part: str) -> list[Source]:
    return [f for f in files if (found := _PART.fullmatch(f.name)) and found[2].lower() == part]


def _only(place: Path, files: Sequence[Source], part: str) -> Source:
    if len(found := _parts(files, part)) != 1:
        held = listing(file.name for file in found) or "none"
        raise InputError.at(
            place,
            None,
            f"a folder or an archive is read as KGX, which has one file whose name ends in "
            f"{part}.tsv or {part}.jsonl. This holds {held}. Give the file of edges by itself.",
        )
    return found[0]


def _beside(path: Path, part: str) -> Path | None:
    found = _PART.fullmatch(path.name)
    other = path.with_name(f"{found[1]}{part}{found[3]}") if found else None
    return other if other and other.is_file() else None


@dataclass(frozen=True)
class _TarMember:
    place: Path
    archive: tarfile.TarFile
    entry: tarfile.TarInfo

    def __str__(self) -> str:
        return f"{self.place}/{self.entry.name}"

    @property
    def name(self) -> str:
        return self.entry.name.rpartition("/")[2]

    def is_file(self) -> bool:
        return True

    def is_dir(self) -> bool:
        return False

    def open(self, mode: str = "rb") -> IO[bytes]:
        return tarfile.ExFileObject(self.archive, self.entry)
