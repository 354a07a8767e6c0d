"""The jars of Neo4j Community and its Browser: pinned in ``jars.tsv``, fetched on first use."""

import csv
import logging
import os
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from filelock import FileLock

from hkgdb.core.errors import DatabaseError
from hkgdb.core.provenance import SourceFile
from hkgdb.storage.download import Download, DownloadError, download
from hkgdb.storage.files import replacing
from hkgdb.storage.home import cache

SERVER_VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"
PINNED = Path(__file__).with_name("jars.tsv")
_MANIFEST_WIDTH = 70

log = logging.getLogger(__name__)


def jar_folder() -> Path:
    return cache() / f"neo4j-{SERVER_VERSION}"


def fetch_jars() -> tuple[list[Path], Path]:
    """The server's jars and Browser's, downloaded if they are missing or damaged."""
    # Java seeks each class in one jar after another, and the large ones hold most.
    jars = sorted(_pinned(), key=lambda jar: -(jar.size or 0))
    if not all(map(_is_whole, jars)):
        try:
            _download(jars)
        except DownloadError as error:
            raise DatabaseError(
                f"{error} Behind a firewall, set HKGDB_MAVEN_REPOSITORY to a Maven mirror, or "
                f"copy the folder {jar_folder()} from a machine that has it."
            ) from error
        except OSError as error:
            raise DatabaseError(
                f"Jars of Neo4j are missing or damaged in {jar_folder()}, which cannot be written "
                f"({error.strerror}). Set HKGDB_CACHE to another folder."
            ) from error
    browser = jar_folder() / f"neo4j-browser-{BROWSER_VERSION}.jar"
    return [jar.path for jar in jars if jar.path != browser], browser


def maven_repository() -> str:
    """``HKGDB_MAVEN_REPOSITORY``, or Maven Central."""
    if mirror := os.environ.get("HKGDB_MAVEN_REPOSITORY"):
        return mirror.rstrip("/")
    from jgo.constants import MAVEN_CENTRAL_URL

    return MAVEN_CENTRAL_URL


def _pinned() -> list[Download]:
    """Each jar, with its address relative to the repository."""
    folder = jar_folder()
    with PINNED.open(encoding="utf-8") as file:
        return [
            Download(
                "/".join([*row["group"].split("."), row["artifact"], row["version"], row["file"]]),
                folder / row["file"],
                row["sha256"],
                int(row["size"]),
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]


def _is_whole(jar: Download) -> bool:
    """Java checks no checksum in a jar, and would run a class with a flipped bit."""
    return jar.present and SourceFile.of(jar.path).sha256 == jar.sha256


def _download(jars: list[Download]) -> None:
    folder, repository = jar_folder(), maven_repository()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        for jar in jars:
            if jar.path.exists() and not _is_whole(jar):
                jar.path.unlink()
                log.warning("%s was damaged, so it is fetched again.", jar.path)
        download(
            [replace(jar, url=f"{repository}/{jar.url}") for jar in jars],
            f"Downloading Neo4j Community {SERVER_VERSION} (GPL-3.0), once",
        )


def write_class_path(jars: list[Path], path: Path) -> None:
    """A jar whose manifest names the others.

    As URLs they are ASCII, whatever the code page, and may hold the class path's separator. Nor
    would they fit a command line on Windows.
    """
    entry = "Class-Path: " + " ".join(jar.as_uri() + ("/" if jar.is_dir() else "") for jar in jars)
    lines = [entry[at : at + _MANIFEST_WIDTH] for at in range(0, len(entry), _MANIFEST_WIDTH)]
    with replacing(path) as draft, ZipFile(draft, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\n" + "\n ".join(lines) + "\n")
