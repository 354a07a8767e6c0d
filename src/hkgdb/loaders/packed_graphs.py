"""Graphs and ontologies are held whole, so they may swell less than records, which stream."""

from pathlib import Path

from hkgdb.core.errors import InputError
from hkgdb.loaders.grids.compression import SUFFIXES
from hkgdb.loaders.grids.grid import decompressed

MAX_RATIO = 200
FREE_BYTES = 32 << 20


def refuse_bomb(path: Path) -> None:
    """Unpacking alone is far quicker than parsing, and keeps nothing."""
    if path.suffix.lower() not in SUFFIXES:
        return
    with decompressed(path) as stream:
        room = FREE_BYTES + MAX_RATIO * path.stat().st_size
        while piece := stream.read(1 << 20):
            if (room := room - len(piece)) < 0:
                raise InputError.at(
                    path,
                    None,
                    f"this unpacks to over {MAX_RATIO} times its size, as a decompression bomb "
                    "does. If it is real data, save it without compression.",
                )
