"""A workspace that is thrown away, so that no benchmark touches your own data or server."""

import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hkgdb


@contextmanager
def new_workspace() -> Iterator[Path]:
    """An empty folder for scratch files, with the workspace in its subfolder ``home``."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server stops too.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ["HKGDB_HOME"] = str(Path(folder, "home"))
        os.environ.pop("NEO4J_URI", None)
        try:
            yield Path(folder)
        finally:
            hkgdb.db.stop()
