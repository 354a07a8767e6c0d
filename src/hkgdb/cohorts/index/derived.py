"""Files beside a segment with what an annotator finds in it. They are made again when stale.

Each starts with a checksum that is seeded by the annotator and the release. So a file from another
vocabulary, an older release's and a damaged one are all simply not there.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa
from xxhash import xxh3_64_intdigest

from hkgdb.cohorts.index.checksums import sealed, unsealed
from hkgdb.cohorts.index.segment import Segment, arrow_reader, mapped, write_arrow, write_new
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.errors import HkgdbError
from hkgdb.core.progress import progress
from hkgdb.core.version import __version__
from hkgdb.storage.files import replacing


class Derived:
    """One kind of file, as made by the annotator with this digest."""

    def __init__(self, suffix: str, digest: str) -> None:
        self._suffix, self._seed = suffix, xxh3_64_intdigest(f"{digest} {__version__}".encode())

    def read(self, segment: Path) -> pa.Table | None:
        with suppress(HkgdbError, OSError, ValueError):
            return self._decoded(mapped(segment.with_suffix(self._suffix)))
        return None

    def write(self, draft: Path, table: pa.Table) -> None:
        write_new(draft.with_suffix(self._suffix), self._encoded(table))

    def of_all(
        self, segments: Sequence[Segment], derive: Callable[[Segment], pa.Table]
    ) -> list[pa.Table]:
        """A table for each segment. What had to be derived is kept, unless that is refused."""
        tables = {segment: self.read(segment.path) for segment in segments}
        if stale := [segment for segment, table in tables.items() if table is None]:
            with progress("Reading the index's documents again") as advance:
                made = spread_tasks(partial(self._made, derive), stale)
                for segment, contents in zip(stale, made, strict=True):
                    self._keep(segment, contents)
                    tables[segment] = self._decoded(contents)
                    advance(len(segment))
        return list(tables.values())

    def _made(self, derive: Callable[[Segment], pa.Table], segment: Segment) -> bytes:
        return self._encoded(derive(segment))

    def _keep(self, segment: Segment, contents: bytes) -> None:
        """No lock is held, so a writer may meanwhile have removed the segment, and a patient."""
        path = segment.path.with_suffix(self._suffix)
        with suppress(HkgdbError, OSError):
            if segment.exists():
                with replacing(path, private=True) as draft:
                    draft.write_bytes(contents)
            if not segment.exists():
                path.unlink()

    def _encoded(self, table: pa.Table) -> bytes:
        write_arrow(sink := pa.BufferOutputStream(), table)
        return sealed(sink.getvalue(), self._seed)

    def _decoded(self, contents: pa.Buffer | bytes) -> pa.Table:
        return arrow_reader(pa.py_buffer(unsealed(contents, self._seed))).read_all()
