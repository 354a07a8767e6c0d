"""Text that is made in pieces goes to its file in pieces, so memory stays flat."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa


def write_text(pieces: Iterable[str], path: Path) -> None:
    """UTF-8, gzipped if the name says so. Arrow's gzip stamps no time or name on the bytes."""
    with pa.output_stream(path, "gzip" if path.suffix.lower() == ".gz" else None) as sink:
        for piece in pieces:
            sink.write(piece.encode())
