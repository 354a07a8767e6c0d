"""Files that take a while to build, are built once, and are then mapped into memory."""

import logging
import mmap
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

from hkgdb.core.errors import HkgdbError
from hkgdb.core.prepared import PREPARED
from hkgdb.storage import home
from hkgdb.storage.files import replacing

log = logging.getLogger(__name__)

Value = TypeVar("Value")

_DAY = 24 * 3600


def cached(path: Path, build: Callable[[], bytes], read: Callable[[memoryview], Value]) -> Value:
    """What ``read`` makes of the file, which one process builds while the others wait.

    The installation may have brought it. A file for which ``read`` raises ``ValueError`` is built
    again. Where it cannot be written, the bytes serve this process alone. A new ``cues-2f1c``
    takes the place of the other ``cues-*``, unless they are of today.
    """
    with suppress(OSError, ValueError):
        return read(_mapped(PREPARED / path.relative_to(home.cache())))
    with suppress(OSError, ValueError):
        return read(_mapped(path))
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError, ValueError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_name(f"{path.name}.lock")))
            return read(_mapped(path))
        _remove_older(path)
        data = build()
        try:
            with replacing(path) as draft:
                draft.write_bytes(data)
        except (OSError, HkgdbError):
            log.warning("%s cannot be written, so each command has to build it again.", path)
    return read(memoryview(data))


def _remove_older(path: Path) -> None:
    with suppress(OSError):
        for old in path.parent.glob(f"{path.name.partition('-')[0]}-*"):
            if not old.name.startswith(path.name) and old.stat().st_mtime < time.time() - _DAY:
                old.unlink()


def _mapped(path: Path) -> memoryview:
    with path.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
