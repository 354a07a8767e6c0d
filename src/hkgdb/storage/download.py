"""Downloads that are checked against a SHA-256 sum, and appear whole or not at all."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from hkgdb.core.errors import HkgdbError
from hkgdb.core.progress import Advance, progress
from hkgdb.storage.files import replacing
from hkgdb.storage.remote import without_secrets

if TYPE_CHECKING:
    from requests import Session

CONNECTIONS = 6
TIMEOUT_SECONDS = (10, 60)  # To connect, and between two pieces of an answer.
MAX_BYTES = 2 << 30  # The largest file that hkgdb fetches has under a tenth of that.
_PIECE_BYTES = 1 << 16


class DownloadError(HkgdbError):
    """A file that could not be fetched, or is not the one expected."""


@dataclass(frozen=True)
class Download:
    """A file to fetch. ``sha256`` is None only where its publisher keeps changing it."""

    url: str
    path: Path
    sha256: str | None
    size: int | None = None

    @property
    def present(self) -> bool:
        """Only checked files get their final name, so the size is enough to catch a cut copy."""
        return self.path.is_file() and self.size in (None, self.path.stat().st_size)

    @property
    def address(self) -> str:
        """The URL for messages: a mirror's may hold a password."""
        return without_secrets(self.url)


def download(files: Iterable[Download], label: str) -> None:
    """Fetch the files that are not there yet. After an interruption, the finished ones stay."""
    missing = [file for file in files if not file.present]
    if not missing:
        return
    sizes = [file.size or 0 for file in missing]
    abandoned = Event()
    # The threads wait for the network, so their number does not follow the cores.
    with (
        progress(label, sum(sizes) if all(sizes) else None) as advance,
        _pooled_session() as session,
        ThreadPoolExecutor(CONNECTIONS) as pool,
    ):
        try:
            jobs = [pool.submit(_fetch, session, file, advance, abandoned) for file in missing]
            for job in as_completed(jobs):
                job.result()
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def _pooled_session() -> "Session":
    from requests import Session
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    retry = Retry(2, backoff_factor=0.3, status_forcelist=(429, 502, 503), raise_on_status=False)
    session = Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(pool_maxsize=CONNECTIONS, max_retries=retry))
    return session


def _fetch(session: "Session", file: Download, advance: Advance, abandoned: Event) -> None:
    from requests import RequestException
    from urllib3.exceptions import HTTPError

    digest = hashlib.sha256()
    try:
        with (
            session.get(file.url, stream=True, timeout=TIMEOUT_SECONDS) as answer,
            replacing(file.path) as draft,
            draft.open("wb") as written,
        ):
            if not answer.ok:
                raise DownloadError(f"{file.address} answered {answer.status_code}.")
            for piece in answer.iter_content(_PIECE_BYTES):
                if abandoned.is_set():
                    raise InterruptedError
                digest.update(piece)
                advance(written.write(piece))
                if written.tell() > (file.size or MAX_BYTES):
                    raise DownloadError(
                        f"{file.address} sends over {file.size or MAX_BYTES:,} bytes, so it is "
                        "not the file expected. Check the mirror."
                    )
            if file.sha256 not in (None, digest.hexdigest()):
                raise DownloadError(
                    f"{file.address} has SHA-256 {digest.hexdigest()}, not {file.sha256}, "
                    "so it was not kept."
                )
    except (RequestException, HTTPError) as error:
        raise DownloadError(
            f"Could not download {file.address} ({type(error).__name__}). "
            "Check the network, then run the command again."
        ) from None  # The cause may quote the URL whole.
