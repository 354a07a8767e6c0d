"""Drafts are named after their process, so that those of a killed one can be found and removed."""

import os
import platform
import re
import shutil
import zlib
from contextlib import suppress
from pathlib import Path


def draft_path(target: Path) -> Path:
    """A new hidden name beside ``target``, with the same suffixes, for a file or a folder."""
    return target.with_name(f"{_prefix()}{os.getpid()}-{os.urandom(4).hex()}.{target.name[-80:]}")


def remove_stale_drafts(folder: Path) -> None:
    """Delete the drafts of this machine's dead processes. They may hold patient data."""
    pattern = re.compile(re.escape(_prefix()) + r"(\d{1,9})-[0-9a-f]{8}\.")
    drafts = []
    with suppress(OSError):
        drafts = list(folder.glob(".hkgdb-*"))
    for draft in drafts:
        if (match := pattern.match(draft.name)) and not _is_alive(int(match[1])):
            with suppress(OSError):  # Another user's, or another process was quicker.
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def _prefix() -> str:
    """A process id means nothing on another machine that shares the folder."""
    return f".hkgdb-{zlib.crc32(platform.node().encode()):08x}-"


def _is_alive(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)
