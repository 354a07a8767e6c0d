"""Every error that hkgdb raises on purpose. A message names the cause, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class HkgdbError(Exception):
    """Something that the user can put right. The command line shows it without a traceback."""


class InputError(HkgdbError, ValueError):
    """A file, option or value that cannot be used."""

    @classmethod
    def at(cls, file: str | PathLike[str], line: int | None, message: str) -> "InputError":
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


class DatabaseError(HkgdbError):
    """Neo4j cannot be started or reached, or refused a statement."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """The first few items for a message, with a count of the rest."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest
