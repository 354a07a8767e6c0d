"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from hkgdb.core.errors import InputError

StrPath = str | PathLike[str]


@contextmanager
def replacing(path: StrPath, *, private: bool = False) -> Iterator[Path]:
    """A draft to write, with the same suffixes, that becomes ``path`` if the block ends well.

    A ``private`` file is readable by its owner alone from its first byte.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError.at(path, None, "this is not a regular file. Give a file name to write to.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
