"""The indexes of the workspace. An index is whatever its manifest names, and nothing else."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import msgspec
from filelock import FileLock, Timeout

from hkgdb.core.documents import Sources
from hkgdb.core.errors import NotFoundError, StoreError, listing
from hkgdb.core.files import replacing
from hkgdb.core.formats import check_format_version
from hkgdb.core.home import file_name, folder, home, stored_names
from hkgdb.core.provenance import now

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A document without a patient has ``stand_in_prefix`` and its own id as the patient's."""

    format_version: int = FORMAT_VERSION
    segments: tuple[str, ...] = ()
    note_types: tuple[str, ...] = ()
    sources: Sources = field(default_factory=Sources)
    stand_in_prefix: str = ""
    documents: int = 0
    patients: int = 0
    tokens: int = 0
    updated: str = field(default_factory=now)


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
    if not has_index(name):
        raise _no_index(name)
    path = index_folder(name) / MANIFEST
    try:
        fields = msgspec.json.decode(path.read_bytes(), type=dict)
        check_format_version(f"The index {name!r}", fields["format_version"], FORMAT_VERSION)
        return msgspec.convert(fields, Manifest)
    except (msgspec.MsgspecError, KeyError, TypeError) as error:
        raise damaged(path) from error


def write_manifest(name: str, manifest: Manifest) -> None:
    """The one step that changes an index."""
    with replacing(index_folder(name) / MANIFEST, private=True) as draft:
        draft.write_bytes(msgspec.json.encode(manifest))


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
        shutil.rmtree(index_folder(name))
    if kept := [assessment_file(name, assessment) for assessment in assessment_names(name)]:
        log.warning(
            "The verdicts stay, for a new index of this name. They hold patient ids. "
            "To be rid of them, delete %s.",
            listing(kept, len(kept)),
        )


def damaged(path: Path) -> StoreError:
    return StoreError(
        f"{path} is damaged or missing. Restore the index from a backup, or drop it and index the "
        "documents again."
    )


@contextmanager
def changing(name: str) -> Iterator[Manifest]:
    """Be the only writer. However the block ends, files outside the manifest are then deleted."""
    with _locked(name):
        manifest = read_manifest(name) if has_index(name) else Manifest()
        index_folder(name).mkdir(mode=0o700, exist_ok=True)
        try:
            yield manifest
        finally:
            _sweep(name)


def _sweep(name: str) -> None:
    if not has_index(name):
        shutil.rmtree(index_folder(name))
        return
    current = set(read_manifest(name).segments)
    for path in index_folder(name).iterdir():
        if path.name != MANIFEST and path.stem not in current:
            path.unlink()


@contextmanager
def _locked(name: str) -> Iterator[None]:
    lock = FileLock(folder("indexes") / f".{file_name(name)}.lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another process that is changing the index %r.", name)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _no_index(name: str) -> NotFoundError:
    return NotFoundError.among("index", name, index_names(), "Make one with 'hkgdb cohort index'.")
