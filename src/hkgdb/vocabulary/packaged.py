"""The vocabulary that ships with hkgdb. It is built on installing, or else on first use."""

import csv
import hashlib
import os
import shutil
import sys
import time
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from hkgdb.core.errors import HkgdbError
from hkgdb.storage import home
from hkgdb.storage.cached import cached
from hkgdb.vocabulary.building.source_files import source_files
from hkgdb.vocabulary.layer import Layer
from hkgdb.vocabulary.vocabulary import Vocabulary

TABLES = Path(__file__).with_name("tables")

_TABLES = ("diseases", "symptoms", "drugs", "tests", "additions", "unsafe_wordings")
_CODE = (
    "building/* codes concept extension groupings importing layer links names obo prefixes safety "
    "terms vocabulary"
)
_BUILT_FROM = (
    *(f"tables/{table}.tsv" for table in _TABLES),
    *(f"{module}.py" for module in _CODE.split()),
)
_DAY = 24 * 3600
_UNUSED_DAYS = 14  # Another installation may share the cache, so a build goes only when idle.


@cache
def packaged_vocabulary() -> Vocabulary:
    """The vocabulary as shipped, whatever the workspace holds."""
    folder = build_folder(build_key())
    read = partial(Layer, folder=folder, reopen=_same_layer)
    return Vocabulary(layers=[cached(folder / "concepts", _build, read)])


def build_folder(key: str) -> Path:
    """Where the cache keeps a build. Once a day it is marked as used, and idle ones are removed."""
    folder, now = home.cache() / "vocabulary" / key, time.time()
    with suppress(OSError):
        if not folder.exists() or folder.stat().st_mtime < now - _DAY:
            folder.mkdir(parents=True, exist_ok=True)
            os.utime(folder)
            for other in folder.parent.iterdir():
                if other.stat().st_mtime < now - _UNUSED_DAYS * _DAY:
                    shutil.rmtree(other, ignore_errors=True)
    return folder


def rows_of(table: str) -> list[dict[str, str]]:
    with (TABLES / table).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def build_key() -> str:
    """It changes with the tables, the code that builds on them, and the ontologies' releases."""
    files = [path for pattern in _BUILT_FROM for path in sorted(TABLES.parent.glob(pattern))]
    sources = [f"{path.name} {path.stat().st_size}".encode() for path in source_files()]
    contents = [path.read_bytes() for path in files]
    return hashlib.sha256(b"".join([*sources, *contents, sys.byteorder.encode()])).hexdigest()[:16]


def _build() -> bytes:
    from hkgdb.vocabulary.building.whole import whole_vocabulary

    return whole_vocabulary()


def _same_layer(digest: str) -> Layer:
    """A worker builds its own copy, which must be the client's."""
    (layer,) = packaged_vocabulary().layers
    if layer.digest != digest:
        raise HkgdbError(
            "A worker has another vocabulary than this machine. Install the same versions of "
            "hkgdb and its libraries on both."
        )
    return layer
