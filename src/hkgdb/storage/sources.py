"""Which files each store was built from.

The lists are apart from the provenance, so that no path reaches Neo4j or an export.
"""

import hashlib
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from hkgdb.core.errors import HkgdbError
from hkgdb.core.provenance import SourceFile
from hkgdb.storage.files import replacing
from hkgdb.storage.home import folder, home

DATABASE = "Neo4j"

_FOLDER = "sources"
_STORES = ("datasets/[!.]*", "graphs/[!.]*", "recommenders/*", "indexes/*/*.json", "vocabulary/*")


@dataclass(frozen=True)
class SourceList:
    """``store`` is a path in the workspace, or the database. ``read`` has each input's time."""

    store: str
    read: dict[str, float]
    format_version: int = 1

    @property
    def standing(self) -> bool:
        return self.store == DATABASE or bool(self.store and (home() / self.store).exists())


def store_at(place: str) -> str | None:
    """The name of the store that this file is, if it is one."""
    with suppress(ValueError):
        path = Path(place).relative_to(home().resolve())
        if any(path.match(pattern) for pattern in _STORES):
            return path.as_posix()
    return None


def listed_sources() -> Iterator[SourceList]:
    return (sources for _, sources in _lists() if sources.standing)


def note_sources(store: str, places: Collection[str]) -> None:
    """Add to the store's list: it may have been appended to."""
    path = folder(_FOLDER) / f"{hashlib.sha256(store.encode()).hexdigest()[:24]}.json"
    # A file's name need not be valid text, and JSON's must.
    texts = (place.encode(errors="backslashreplace").decode() for place in places)
    _write(path, SourceList(store, _read(path).read | dict.fromkeys(texts, time.time())))


def forget_sources(places: Collection[str] = ()) -> None:
    """Forget these places, where new files now stand, and the sources of dropped stores."""
    for path, sources in _lists():
        if not sources.standing:
            path.unlink(missing_ok=True)
        elif not sources.read.keys().isdisjoint(places):
            read = {place: when for place, when in sources.read.items() if place not in places}
            _write(path, replace(sources, read=read))


def unlisted_sources(listed: Collection[str]) -> Iterator[tuple[str, SourceFile]]:
    """The datasets and graphs of earlier releases know their files only by name and digest."""
    from hkgdb.storage.bundle import read_manifest
    from hkgdb.storage.stores import DATASETS, GRAPHS, DatasetManifest, GraphManifest

    for stores, shape in ((DATASETS, DatasetManifest), (GRAPHS, GraphManifest)):
        for name in stores.names():
            with suppress(HkgdbError, OSError):
                if (store := stores.find(name).relative_to(home()).as_posix()) not in listed:
                    manifest: Any = read_manifest(home() / store, shape)
                    yield from ((store, file) for file in manifest.provenance.files)


def _lists() -> Iterator[tuple[Path, SourceList]]:
    return ((path, _read(path)) for path in (home() / _FOLDER).glob("[!.]*.json"))


def _read(path: Path) -> SourceList:
    try:
        return msgspec.json.decode(path.read_bytes(), type=SourceList)
    except (OSError, msgspec.MsgspecError):
        return SourceList("", {})


def _write(path: Path, sources: SourceList) -> None:
    with replacing(path, private=True) as draft:
        draft.write_bytes(msgspec.json.encode(sources))
