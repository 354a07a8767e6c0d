"""The indexes of the workspace. An index is whatever its manifest names, and nothing else."""

import logging
import secrets
import shutil
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import msgspec
from xxhash import xxh3_64_hexdigest

from hkgdb.core.errors import DamagedError, NotFoundError, StoreError, listing
from hkgdb.core.provenance import Sources, now
from hkgdb.storage.files import replacing
from hkgdb.storage.format_versions import check_format_version
from hkgdb.storage.home import file_name, folder, home, stored_names

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
DRAFTS = "drafts"

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A document without a patient has a stand-in, whose id depends on ``stand_in_prefix``.

    The files that hkgdb 0.1 and 0.2 read were not noted, and so are ``unlisted_sources``.
    """

    format_version: int = FORMAT_VERSION
    segments: tuple[str, ...] = ()
    note_types: tuple[str, ...] = ()
    sources: Sources = field(default_factory=Sources)
    stand_in_prefix: str = ""
    unlisted_sources: bool = False
    documents: int = 0
    patients: int = 0
    tokens: int = 0
    updated: str = field(default_factory=now)


_FIELDS = Manifest.__dataclass_fields__.keys()


@dataclass(frozen=True)
class IndexSummary:
    name: str
    documents: int
    patients: int
    tokens: int
    segments: int
    bytes: int
    updated: str


def index_folder(name: str) -> Path:
    return home() / "indexes" / file_name(name)


def assessment_file(name: str, assessment: str) -> Path:
    """Verdicts lie outside the index's folder, so that they outlast a rebuild."""
    return home() / "judgements" / f"{file_name(name)}.{file_name(assessment)}.sqlite"


def assessment_names(name: str) -> list[str]:
    files = (home() / "judgements").glob(f"{file_name(name)}.*.sqlite")
    return sorted(unquote(file.name.split(".")[1]) for file in files if file.stat().st_size)


def has_index(name: str) -> bool:
    return (index_folder(name) / MANIFEST).exists()


def index_names() -> list[str]:
    return [name for name in stored_names("indexes") if has_index(name)]


def read_manifest(name: str) -> Manifest:
    try:
        return manifest_in(index_folder(name))
    except FileNotFoundError:
        raise _no_index(name) from None


def manifest_in(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict)
        store = f"The index {unquote(folder.name)!r}"
        check_format_version(store, fields["format_version"], FORMAT_VERSION)
        stated = fields.pop("checksum", None)  # Version 0.1 wrote none.
        sound = stated in (None, _checksum(fields))
        fields.setdefault("unlisted_sources", fields["format_version"] == 1)
        if not sound or fields.keys() != _FIELDS:
            raise damaged(path)
        return msgspec.convert(fields, Manifest)
    except (msgspec.MsgspecError, UnicodeError, KeyError, TypeError) as error:
        raise damaged(path) from error


def write_manifest(name: str, manifest: Manifest) -> None:
    """The one step that changes an index."""
    fields = msgspec.to_builtins(manifest)
    with replacing(index_folder(name) / MANIFEST, private=True) as draft:
        draft.write_bytes(msgspec.json.encode(fields | {"checksum": _checksum(fields)}))


def _checksum(fields: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(msgspec.json.encode(fields))


@lru_cache(maxsize=1)
def kept_open(opener: Callable[..., Any], *arguments: Hashable) -> Any:
    """The index that was opened last stays open, until this process deletes some index's files."""
    return opener(*arguments)


def describe_index(name: str) -> IndexSummary:
    manifest = read_manifest(name)
    size = 0
    for path in index_folder(name).iterdir():
        with suppress(FileNotFoundError):  # A writer may be at work.
            size += path.stat().st_size
    counts = manifest.documents, manifest.patients, manifest.tokens, len(manifest.segments)
    return IndexSummary(name, *counts, size, manifest.updated)


def drop_index(name: str) -> None:
    """Delete an index, even a damaged or unfinished one."""
    if not index_folder(name).is_dir():
        raise _no_index(name)
    with _locked(name):
        (index_folder(name) / MANIFEST).unlink(missing_ok=True)
        _sweep(name)
    if kept := [assessment_file(name, assessment) for assessment in assessment_names(name)]:
        log.warning(
            "The verdicts stay, for a new index of this name. They hold patient ids. "
            "To be rid of them, delete %s.",
            listing(kept, len(kept)),
        )


def damaged(path: Path) -> DamagedError:
    return DamagedError(
        f"{path} is damaged or missing. Restore the index from a backup, or drop it and index the "
        "documents again."
    )


@contextmanager
def changing(name: str) -> Iterator[Manifest]:
    """Be the only writer. However the block ends, files outside the manifest are then deleted."""
    with _locked(name):
        _sweep_after_kills(name)
        manifest = read_manifest(name) if has_index(name) else Manifest()
        index_folder(name).mkdir(mode=0o700, exist_ok=True)
        try:
            (index_folder(name) / DRAFTS).mkdir(mode=0o700, exist_ok=True)
            yield manifest
        finally:
            _sweep(name)


def _sweep_after_kills(own: str) -> None:
    """Drafts without a writer are what a killed one left, in any index. They hold patient text."""
    for name in stored_names("indexes"):
        if (index_folder(name) / DRAFTS).exists():
            with suppress(TimeoutError, StoreError), ExitStack() as held:
                if name != own:
                    held.enter_context(_lock(name).acquire(timeout=0))
                _sweep(name)


def _sweep(name: str) -> None:
    """The drafts go last, since they mark a folder as not yet swept."""
    kept_open.cache_clear()  # A mapped file stays on the disk, and Windows does not delete one.
    folder, finished = index_folder(name), has_index(name)
    if not folder.exists():
        return
    current = {*read_manifest(name).segments, Path(MANIFEST).stem} if finished else set()
    try:
        for path in sorted(folder.iterdir(), key=Path.is_dir):
            if path.is_dir():
                # Under another name, no task that is still running can add to it.
                shutil.rmtree(path.rename(folder / secrets.token_hex(4)))
            elif path.stem not in current:
                path.unlink(missing_ok=True)
        if not finished:
            folder.rmdir()
    except OSError as error:
        log.warning(
            "Old files of the index %r, which hold patient text, are still in %s (%s). Close the "
            "programs that use the index. The next 'hkgdb cohort index' or 'drop' deletes them.",
            name,
            folder,
            error.strerror,
        )


@contextmanager
def _locked(name: str) -> Iterator[None]:
    lock = _lock(name)
    try:
        lock.acquire(timeout=1)
    except TimeoutError:
        log.info("Waiting for another process that is changing the index %r.", name)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _lock(name: str) -> "BaseFileLock":
    from filelock import FileLock

    return FileLock(folder("indexes") / f".{file_name(name)}.lock")


def _no_index(name: str) -> NotFoundError:
    return NotFoundError.among("index", name, index_names(), "Make one with 'hkgdb cohort index'.")
