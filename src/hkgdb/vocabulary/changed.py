"""The packaged vocabulary under a workspace's changes, which are compiled on first use."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import msgspec

from hkgdb.storage.cached import cached
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.layer import Layer, compiled
from hkgdb.vocabulary.names import indexing_many_names
from hkgdb.vocabulary.packaged import build_key, packaged_vocabulary
from hkgdb.vocabulary.store import (
    Imported,
    LinkChanges,
    UnreadConcepts,
    checked_bytes,
    decoded,
)
from hkgdb.vocabulary.vocabulary import Vocabulary


@lru_cache(maxsize=1)
def changed_vocabulary(path: Path, _revision: tuple[int, ...]) -> Vocabulary:
    """Each import, and the user's own concepts, are a layer that is compiled on first use."""
    content = checked_bytes(path)
    changes = decoded(path, content, UnreadConcepts)
    layers = [] if changes.replaces else [*packaged_vocabulary().layers]
    builders: list[tuple[msgspec.Raw, Callable[..., bytes]]] = [
        (stored, _imported_layer) for stored in changes.imports
    ]
    if bytes(changes.concepts) != b"[]":
        builders.append((changes.concepts, _own_layer))
    key, folders = f"{build_key()} {changes.replaces}", []
    for stored, build in builders:
        key = hashlib.sha256(key.encode() + bytes(stored)).hexdigest()[:16]
        folders.append(folder := path.with_name("compiled") / key)
        read = partial(Layer, folder=folder)
        layers.insert(0, cached(folder / "concepts", partial(build, path, stored, layers), read))
    for stale in set(path.with_name("compiled").glob("*")) - set(folders):
        shutil.rmtree(stale, ignore_errors=True)
    return Vocabulary(edits=decoded(path, content, LinkChanges).edits, layers=layers)


def _imported_layer(path: Path, stored: msgspec.Raw, _beneath: Sequence[Layer]) -> bytes:
    with indexing_many_names():
        imported = decoded(path, stored, Imported)
        return compiled(imported.concepts, {imported.name: imported.version})


def _own_layer(path: Path, stored: msgspec.Raw, beneath: Sequence[Layer]) -> bytes:
    from hkgdb.vocabulary.importing import placed

    with indexing_many_names():
        concepts = decoded(path, stored, tuple[Concept, ...])
        return compiled(placed(concepts, Vocabulary(layers=beneath)) if beneath else concepts)
