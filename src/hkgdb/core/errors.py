"""Every error that hkgdb raises on purpose. A message names the cause, then the remedy."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches

_FULL = "Free some space there, and run the command again."
_FORBIDDEN = "Check its permissions, or choose another place (HKGDB_HOME moves the workspace)."
_REMEDIES: dict[int | None, str] = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EFBIG: "Choose a file system that takes larger files.",
    errno.EACCES: _FORBIDDEN,
    errno.EPERM: _FORBIDDEN,
    errno.EROFS: "Choose a place that can be written (HKGDB_HOME moves the workspace).",
    errno.EMFILE: "Raise the limit on open files, and run the command again.",
}


class HkgdbError(Exception):
    """Something that the user can put right. The command line shows it without a traceback."""


class InputError(HkgdbError, ValueError):
    """A file, option or value that cannot be used."""

    @classmethod
    def at(cls, file: str | os.PathLike[str], line: int | None, message: str) -> "InputError":
        """The error for a place in a file."""
        place = f"{file}" if line is None else f"{file}, line {line}"
        return cls(f"{place}: {message}")


class NotFoundError(HkgdbError, LookupError):
    """A name that stands for nothing."""

    @classmethod
    def among(cls, what: str, name: str, known: Iterable[str], remedy: str = "") -> "NotFoundError":
        """The error for ``name``, with the nearest of the ``known`` names."""
        names = sorted(known)
        if close := get_close_matches(name, names, n=1, cutoff=0.8):
            hint = f"Did you mean {close[0]!r}?"
        else:
            hint = f"Known: {listing(names)}." if names else ""
        return cls(" ".join(filter(None, [f"There is no {what} named {name!r}.", hint, remedy])))


class StoreError(HkgdbError):
    """Stored data that cannot be read or written."""


class DamagedError(StoreError):
    """Stored data that was cut off or changed. Unlike a newer version's, it may be replaced."""


class DatabaseError(HkgdbError):
    """Neo4j cannot be started or reached, or refused a statement."""


class ClusterError(HkgdbError):
    """A Dask cluster cannot be reached, is not fit for the job, or failed during it."""


def explained(error: OSError, place: object = None) -> str:
    """What the operating system refused, and where, with a remedy if there is a usual one."""
    if error.errno is None:
        return f"{place}: {error}" if place else str(error)
    where = place or error.filename
    cause = f"{where}: {os.strerror(error.errno)}." if where else f"{os.strerror(error.errno)}."
    return f"{cause} {_REMEDIES.get(error.errno, '')}".rstrip()


def listing(items: Iterable[object], most: int = 12) -> str:
    """The first few items for a message, with a count of the rest."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
