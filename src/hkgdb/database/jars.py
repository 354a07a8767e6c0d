"""The jars of Neo4j Community and its Browser: pinned in ``jars.tsv``, fetched on first use."""

import csv
import os
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from hkgdb.core.download import Download, DownloadError, download
from hkgdb.core.errors import DatabaseError
from hkgdb.core.home import cache

SERVER_VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"
PINNED = Path(__file__).with_name("jars.tsv")


def jar_folder() -> Path:
    return cache() / f"neo4j-{SERVER_VERSION}"


def fetch_jars() -> tuple[list[Path], Path]:
    """The server's jars and Browser's, downloaded if need be."""
    jars = _pinned()
    if not all(jar.present for jar in jars):
        _download(jars)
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


def _download(jars: list[Download]) -> None:
    folder, repository = jar_folder(), maven_repository()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        for draft in folder.glob(".*.jar"):  # Left by a download that was killed.
            draft.unlink()
        try:
            download(
                [replace(jar, url=f"{repository}/{jar.url}") for jar in jars],
                f"Downloading Neo4j Community {SERVER_VERSION} (GPL-3.0), once",
            )
        except DownloadError as error:
            raise DatabaseError(
                f"{error} Behind a firewall, set HKGDB_MAVEN_REPOSITORY to a Maven mirror, or "
                f"copy the folder {folder} from a machine that has it."
            ) from error
