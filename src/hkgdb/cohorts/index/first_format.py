"""The details of a segment of hkgdb 0.1 or 0.2, which kept some cells as they were written."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from hkgdb.cohorts.index.documents import DOCUMENTS, NOTE_PREFIX, TEXT
from hkgdb.core.arrays import Integers

MARK = "code"  # Only such a segment has this column.
DETAILS = pa.schema(
    (name, TEXT) if name == MARK else DOCUMENTS.field(name)
    for name in ("note_id", "patient_id", "type", "date", "age", "sex", MARK, "value")
)
CHANGED = ("patient_id", "codes", "status")


def current_detail(
    name: str, stored: Callable[[str], pa.Array], texts: Callable[[Integers], pa.ChunkedArray]
) -> pa.DictionaryArray:
    """One of the ``CHANGED`` columns as it would be stored today."""
    import pandas as pd

    from hkgdb.loaders.answers import observation_status
    from hkgdb.loaders.records.codes import written_codes
    from hkgdb.loaders.records.ids import optional_ids

    def cells(column: str) -> pd.Series:
        return stored(column).cast(DETAILS.field(column).type).to_pandas()

    if name == "codes":
        found = written_codes(cells(MARK))
    elif name == "status":
        rows = pd.DataFrame({"type": cells("type"), "value": cells("value")})
        rows = rows[rows["type"].str.lower() == "observation"]
        said = texts(np.asarray(rows.index)).to_pandas().set_axis(rows.index)
        found = observation_status(rows.assign(text=said)).reindex(range(len(stored("type"))))
    else:
        distinct = stored(name).dictionary.to_pandas()
        if optional_ids(distinct).equals(distinct):
            return stored(name)
        written, notes = cells(name), cells("note_id")
        found = optional_ids(written).fillna(NOTE_PREFIX + notes).mask(written == notes, written)
    return pa.chunked_array(found.astype("str"), TEXT).combine_chunks().dictionary_encode()
