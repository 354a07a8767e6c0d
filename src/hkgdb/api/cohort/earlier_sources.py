"""An index of hkgdb 0.1 or 0.2 has no list of its source files, so they are known by content."""

import logging
from contextlib import suppress
from pathlib import Path

from hkgdb.cohorts.index.catalog import index_folder, index_names, read_manifest
from hkgdb.core.errors import HkgdbError
from hkgdb.storage.home import cache, home

_MOST_COMPARED = 1000


def earlier_index_built_from(file: Path) -> str | None:
    """The workspace's folder of one that has any of the file's first documents, by id and text."""
    if any(file.is_relative_to(own.resolve()) for own in (home(), cache())):
        return None
    for name in index_names():
        with suppress(HkgdbError, OSError):
            if read_manifest(name).unlisted_sources and _shares_documents(name, file):
                return str(index_folder(name).relative_to(home()))
    return None


def _shares_documents(name: str, file: Path) -> bool:
    import pyarrow as pa
    import pyarrow.compute as pc

    from hkgdb.cohorts.index.reader import open_index
    from hkgdb.loaders.records.reading import parts, read_entries
    from hkgdb.loaders.records.recognition import recognise
    from hkgdb.loaders.records.request import Options

    log = logging.getLogger("hkgdb.loaders")
    level = log.level
    log.setLevel(logging.ERROR)  # The user has not asked for this file to be read.
    try:
        found = parts(recognise([file], None, Options(), notes_first=True))
        first = next((entries for part in found for entries in read_entries(part) if entries), None)
    finally:
        log.setLevel(level)
    if first is None:
        return False
    own = first.complete(["note_id", "text"]).head(_MOST_COMPARED).query("text != ''")
    index = open_index(name)
    ids = pa.chunked_array(
        [segment.detail("note_id") for segment in index.segments], "large_string"
    )
    known = pc.indices_nonzero(pc.is_in(ids, pa.array(own["note_id"])))
    return len(index.read(known, ["note_id", "text"]).merge(own)) > 0
