"""The files under the paths that a user gave, and what provenance may say of them."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hkgdb.core.errors import InputError
from hkgdb.core.files import StrPath, path_list
from hkgdb.core.provenance import SourceFile
from hkgdb.loaders.grids.grid import Source

Paths = StrPath | Iterable[StrPath]

_PAPERWORK = ("readme", "license", "licence", "changelog", "sha256sums")
_EXPORT_LOGS = ("manifest.json", "log.ndjson")


def given_paths(paths: Paths) -> list[Path]:
    """One path or many, each once, all of which exist."""
    found = {path.resolve(): path for path in path_list(paths)}
    if not found:
        raise InputError("No input was given. Name a file or a folder.")
    for path in found.values():
        if not path.exists():
            raise InputError.at(path, None, "there is no such file or folder. Check the path.")
    return list(found.values())


def is_container(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def files_in(path: Path) -> list[Source]:
    """The data files below a folder or in a zip, in order of name."""
    return sorted(_below(path), key=str)


def source_files(files: Sequence[Source], named: bool) -> list[SourceFile]:
    """Each file on disk with its digest; unless ``named``, one digest of them all and no names."""
    on_disk = (Path(str(f.root.filename)) if isinstance(f, zipfile.Path) else f for f in files)
    sources = [SourceFile.of(path) for path in dict.fromkeys(on_disk)]
    if named:
        return sources
    digests = "".join(sorted(f"{source.sha256}\n" for source in sources))
    name = f"{len(sources):,} file{'s' * (len(sources) != 1)}"
    return [SourceFile(name, hashlib.sha256(digests.encode()).hexdigest())]


def _below(path: Path) -> Iterator[Source]:
    if path.is_dir():
        for child in filter(lambda child: _is_data(child.name), path.iterdir()):
            yield from _below(child) if is_container(child) else [child]
        return
    try:
        top = zipfile.Path(path)
    except zipfile.BadZipFile as error:
        message = f"the file cannot be unpacked ({error}). Copy or export it again."
        raise InputError.at(path, None, message) from error
    for name in top.root.namelist():
        if not name.endswith("/") and all(map(_is_data, name.split("/"))):
            yield top / name


def _is_data(name: str) -> bool:
    """Not hidden, not left by a Mac, Spark or an open spreadsheet, and not a licence or a log."""
    leftovers = (".", "__macosx", "_success", "~$")
    return not name.lower().startswith((*leftovers, *_PAPERWORK, *_EXPORT_LOGS))
