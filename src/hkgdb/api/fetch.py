"""``hkgdb fetch``: public data, downloaded by name."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.provenance import SourceFile
from hkgdb.loaders.public_sources import MONDO_MAPPINGS, SOURCES, PublicSource
from hkgdb.storage.download import Download, download
from hkgdb.storage.drafts import draft_path, remove_stale_drafts
from hkgdb.storage.files import StrPath
from hkgdb.storage.home import cache


@dataclass(frozen=True)
class Fetched:
    """A source and its file. ``verified`` says that ``sha256`` is the sum that hkgdb expects."""

    name: str
    description: str
    url: str
    terms: str
    path: Path | None
    sha256: str | None
    verified: bool


def fetch(
    names: str | Iterable[str] = (),
    *,
    out: StrPath | None = None,
    mirror: str | None = None,
    refresh: bool = False,
) -> list[Fetched]:
    """Download public sources. With no names, list them all and download nothing.

    Args:
        names: Sources such as ``nhamcs-2021``, or the groups nhamcs, graphs and ontologies.
            The group mondo-mappings is also added to the workspace's vocabulary.
        out: The folder to save in; by default ``sources`` in the download cache.
        mirror: The address of a folder that has the same files, to use in place of their own.
        refresh: Download again, and write over the files that are there.
    """
    chosen = _chosen([names] if isinstance(names, str) else names)
    folder = cache() / "sources" if out is None else Path(out)
    files = {source: _download(source, folder, mirror) for source in chosen or SOURCES}
    if chosen and refresh:
        _download_again(list(files.values()), folder)
    elif chosen:
        download(files.values(), "Downloading")
    fetched = [_fetched(source, file) for source, file in files.items()]
    for source, found in zip(chosen, fetched, strict=False):
        if source.sha256 and not found.verified:
            message = f"this is not the file of {source.name}. Move it, or add --refresh."
            raise InputError.at(files[source].path, None, message)
    if mappings := [files[source].path for source in chosen if source.group == MONDO_MAPPINGS]:
        from hkgdb.api.vocabulary import extend_vocabulary

        extend_vocabulary(mappings)
    return fetched


def _chosen(names: Iterable[str]) -> list[PublicSource]:
    chosen = []
    for name in (name.lower().replace("_", "-") for name in names):
        if not (found := [source for source in SOURCES if name in (source.name, source.group)]):
            known = {text for source in SOURCES for text in (source.name, source.group)}
            raise NotFoundError.among("source", name, known, "'hkgdb fetch' lists them all.")
        chosen += found
    return list(dict.fromkeys(chosen))


def _download(source: PublicSource, folder: Path, mirror: str | None) -> Download:
    url = f"{mirror.rstrip('/')}/{source.file_name}" if mirror else source.url
    return Download(url, folder / source.file_name, source.sha256)


def _download_again(files: list[Download], folder: Path) -> None:
    """The old files stay until all the new ones are whole."""
    remove_stale_drafts(folder)
    drafts = draft_path(folder / "refresh")
    try:
        download((replace(f, path=drafts / f.path.name) for f in files), "Downloading")
        for file in files:
            (drafts / file.path.name).replace(file.path)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _fetched(source: PublicSource, file: Download) -> Fetched:
    sha256 = SourceFile.of(file.path).sha256 if file.present else None
    return Fetched(
        name=source.name,
        description=source.description,
        url=file.address,
        terms=source.terms,
        path=file.path if file.present else None,
        sha256=sha256,
        verified=sha256 is not None and sha256 == source.sha256,
    )
