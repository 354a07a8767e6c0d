"""What a workspace changes in the vocabulary: concepts of its own, and links."""

import zlib
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from hkgdb.core.errors import DamagedError
from hkgdb.storage.files import replacing
from hkgdb.storage.format_versions import check_format_version
from hkgdb.storage.home import folder
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.current import changes_path
from hkgdb.vocabulary.links import Link, LinkEdits

FORMAT_VERSION = 2  # Version 1 has no imports, and no hierarchy.

Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Imported:
    """What one ontology or mapping set adds to the concepts beneath it."""

    name: str
    version: str
    concepts: tuple[Concept, ...]


@dataclass(frozen=True)
class LinkChanges:
    """``found`` links come from ``ontology link``; ``added`` and ``removed`` ones from the user."""

    format_version: int = FORMAT_VERSION
    found: tuple[Link, ...] = ()
    added: tuple[Link, ...] = ()
    removed: tuple[Link, ...] = ()

    @property
    def edits(self) -> LinkEdits:
        return LinkEdits((*self.found, *self.added), self.removed)


@dataclass(frozen=True)
class Changes(LinkChanges):
    """``imports`` and ``concepts`` extend the packaged ones, or stand alone if ``replaces``."""

    replaces: bool = False
    concepts: tuple[Concept, ...] = ()
    imports: tuple[Imported, ...] = ()


class UnreadConcepts(msgspec.Struct):
    """The concepts of ``Changes``, left as JSON since they may be many."""

    replaces: bool = False
    concepts: msgspec.Raw = msgspec.Raw(b"[]")
    imports: tuple[msgspec.Raw, ...] = ()


@dataclass(frozen=True)
class _Header:
    format_version: int
    crc32: str | None = None


def changing() -> AbstractContextManager[object]:
    """To hold from reading the changes until their new form is stored."""
    from filelock import FileLock

    return FileLock(folder("vocabulary") / "changes.lock")


def read_changes() -> Changes:
    return read_part(Changes)


def read_part(shape: type[Stored]) -> Stored:
    """Those fields of the changes that ``shape`` has."""
    return read_stored(changes_path(), shape) if changes_path().exists() else shape()


def write_changes(changes: Changes) -> None:
    write_stored(changes_path(), replace(changes, format_version=FORMAT_VERSION))


def read_stored(path: Path, shape: type[Stored]) -> Stored:
    return decoded(path, checked_bytes(path), shape)


def checked_bytes(path: Path) -> bytes:
    stored = path.read_bytes()
    header = decoded(path, stored, _Header)
    check_format_version(path, header.format_version, FORMAT_VERSION)
    if header.crc32 is not None and stored != _sealed(stored.partition(b",")[2]):
        raise _damaged(path, "its checksum does not match")
    return stored


def decoded(path: Path, stored: bytes | msgspec.Raw, shape: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(stored, type=shape)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise _damaged(path, str(error)) from error


def _damaged(path: Path, cause: str) -> DamagedError:
    return DamagedError(
        f"{path} is damaged ({cause}). Restore it from a backup, or delete it to do without."
    )


def write_stored(path: Path, value: object) -> None:
    folder("vocabulary")
    with replacing(path) as draft:
        draft.write_bytes(_sealed(msgspec.json.encode(value).removeprefix(b"{")))


def _sealed(members: bytes) -> bytes:
    """A JSON object whose first member is the checksum of the rest."""
    return b'{"crc32":"%08x",%b' % (zlib.crc32(members), members)
