"""Files on any store that fsspec serves, named by URLs such as ``s3://bucket/notes/``.

A store's own messages may quote a URL with its password, so none of them is passed on.
"""

import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from hkgdb.core.errors import InputError, StoreError
from hkgdb.storage.files import StrPath, check_target

_BUFFER_BYTES = 2 << 20
_SCHEME = r"(?i)(\w+::)*[a-z][a-z0-9+.-]+:"
# Before the @ of an Azure address stands a container. A secret key may hold slashes.
_USER = r"(?<!abfs:)(?<!abfss:)(?<!az:)//([^/]*:(?!\d+/).*|[^/]*)@"
_QUERY = r"(?s)\?[^/]*=.*"


def without_secrets(url: str) -> str:
    """A URL for messages and provenance.

    >>> without_secrets("https://me:pass/word@host/notes.parquet?signature=abc")
    'https://host/notes.parquet'
    """
    return re.sub(_QUERY, "", re.sub(_USER, "//", url))


@dataclass(frozen=True, repr=False)
class RemotePath:
    """What readers need of ``Path``. Keys and endpoints come from the store's own settings."""

    url: str

    def __str__(self) -> str:
        return without_secrets(self.url).rstrip("/")

    def __repr__(self) -> str:
        return f"RemotePath({str(self)!r})"

    @property
    def name(self) -> str:
        return str(self).rpartition("/")[2]

    def exists(self) -> bool:
        return self._info() is not None

    def is_dir(self) -> bool:
        """A web server shows no folders: its pages are files."""
        return (self._info() or {}).get("type") == "directory"

    def is_file(self) -> bool:
        return (self._info() or {}).get("type") == "file"

    def files(self) -> dict[str, "RemotePath"]:
        """Every file below this folder, by its path from here."""
        folder, mark, query = self.url.partition("?")
        with self._store() as (store, path):
            below = (name.removeprefix(path).lstrip("/") for name in store.find(path))
            return {
                name: RemotePath(f"{folder.rstrip('/')}/{name}{mark}{query}")
                for name in below
                if name and not name.endswith("/")
            }

    def open(self, mode: str = "rb") -> IO[bytes]:
        with self._store() as (store, path):
            # A store's own read-ahead would fetch 50 MB for a glance at a header.
            stream = _Stream(self, store.open(path, mode, cache_type="none"))
        return io.BufferedReader(stream, _BUFFER_BYTES)

    @contextmanager
    def replacing(self) -> Iterator[IO[bytes]]:
        """A stream into a hidden draft, which becomes this file if the block ends well."""
        from fsspec import AbstractFileSystem

        check_target(str(self))
        with self._store() as (store, path):
            folder, slash, name = path.rpartition("/")
            draft = f"{folder}{slash}.{os.urandom(4).hex()}.{name}"
            stream = _Stream(self, store.open(draft, "wb"))
        try:
            with io.BufferedWriter(stream, _BUFFER_BYTES) as written:
                yield written
            with self._translating():
                # Where a store cannot rename, fsspec would copy, and take brackets for a pattern.
                renames = type(store).mv is not AbstractFileSystem.mv
                (store.mv if renames else store.cp_file)(draft, path)
        finally:
            with suppress(Exception):  # It was renamed, or the store's failure is on its way up.
                store.rm_file(draft)

    def _info(self) -> dict[str, Any] | None:
        with self._store() as (store, path), suppress(FileNotFoundError):
            return store.info(path)
        return None

    @contextmanager
    def _store(self) -> Iterator[tuple[Any, str]]:
        import fsspec

        with self._translating():
            for protocol in self.url.partition("://")[0].split("::"):
                self._check_installed(protocol)
            store, path = fsspec.url_to_fs(self.url)
            store.invalidate_cache()  # A process may outlive what it last listed.
            yield store, path

    def _check_installed(self, protocol: str) -> None:
        from fsspec.registry import get_filesystem_class

        try:
            get_filesystem_class(protocol)
        except ImportError as error:  # Its text names the package.
            message = f"the package for {protocol}:// is missing. {str(error).rstrip('.')}."
            raise InputError.at(str(self), None, message) from None
        except ValueError:
            message = f"fsspec knows no store called {protocol}://. Check the URL."
            raise InputError.at(str(self), None, message) from None

    @contextmanager
    def _translating(self) -> Iterator[None]:
        """Each store raises errors of its own classes."""
        try:
            yield
        except (InputError, StoreError):
            raise
        except Exception as error:
            raise StoreError(
                f"{self}: the store failed or refused ({type(error).__name__}). "
                "Check the URL, the network, the keys and their rights, and the room left."
            ) from None


class _Stream(io.RawIOBase):
    """An open file of a store, whose failures name the URL."""

    def __init__(self, place: RemotePath, file: Any) -> None:
        self._translating, self._file = place._translating, file
        self._position = 0  # All who open a file at memory:// share the file's own.

    def readable(self) -> bool:
        return True

    writable = seekable = readable

    def readinto(self, buffer: Any) -> int:
        with self._translating():
            if self._file.tell() != self._position:
                self._file.seek(self._position)
            piece = self._file.read(len(buffer))
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def write(self, piece: Any) -> int:
        with self._translating():
            self._file.write(bytes(piece))
        self._position += len(piece)
        return len(piece)

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_CUR:
            offset, whence = self._position + offset, io.SEEK_SET
        with self._translating():
            self._file.seek(offset, whence)
        self._position = self._file.tell()
        return self._position

    def close(self) -> None:
        with self._translating():
            super().close()
            self._file.close()


Location = Path | RemotePath


def location(path: StrPath | RemotePath) -> Location:
    """What a path or a URL names. A URL must come as text: ``Path`` drops one of its slashes."""
    if isinstance(path, RemotePath):
        return path
    if isinstance(path, str) and re.match(f"{_SCHEME}//", path):
        scheme, _, rest = path.partition("://")
        if scheme.lower() != "file":
            return RemotePath(f"{scheme.lower()}://{rest}")
        from urllib.request import url2pathname

        return Path(url2pathname(rest.removeprefix("localhost")))
    if re.match(rf"{_SCHEME}[/\\]", str(path)) and not Path(Path(path).parts[0]).exists():
        raise InputError(
            "A URL cannot be used here, or was made into a Path. "
            "Give a local file, or in Python the URL as text."
        )
    return Path(path)


def locations(paths: StrPath | RemotePath | Iterable[StrPath | RemotePath]) -> list[Location]:
    """One path or URL, or several, as a list."""
    several = [paths] if isinstance(paths, str | os.PathLike | RemotePath) else paths
    return list(map(location, several))


def shown(path: StrPath) -> Path | str:
    """A path or URL as a result may report it."""
    place = location(path)
    return place if isinstance(place, Path) else str(place)
