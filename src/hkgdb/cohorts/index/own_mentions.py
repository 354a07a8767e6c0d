"""What the user's own annotator found in a document's text, as a cell with a line per mention.

A line has the start, end, assertion, kind and name, with tabs between.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.core.arrays import Booleans
from hkgdb.core.entries import NEXT_FINDING, joined_findings
from hkgdb.core.mentions import CODED, Mentions, joined_mentions


def own_cells(found: Mentions, as_given: Booleans) -> pa.Array:
    """A cell for each entry. Offsets hold only in a text that is stored ``as_given``."""
    found = found.take(found.start != CODED)
    concepts = pd.Series(map("\t".join, found.concepts), dtype="str")
    lines = concepts.take(found.concept).reset_index(drop=True)
    for numbers in found.assertion, *(n * as_given[found.entry] for n in (found.end, found.start)):
        lines = pd.Series(numbers).astype("str") + "\t" + lines
    cells = joined_findings(lines.set_axis(found.entry), pd.RangeIndex(len(as_given)))
    return pa.array(cells.fillna(""))


def with_own_mentions(found: Mentions, cells: pd.Series) -> Mentions:
    """``found``, in which the mentions of each entry that has a cell are those of the cell."""
    lists = pc.split_pattern(pa.array(cells.mask(cells == "")), NEXT_FINDING)
    fields = pc.split_pattern(pc.list_flatten(lists), "\t", max_splits=3)
    *numbers, keys = (pd.Series(pc.list_element(fields, n), dtype="str") for n in range(4))
    start, end, assertion = (column.astype("int64[pyarrow]").to_numpy(int) for column in numbers)
    concept, distinct = keys.factorize()
    own = Mentions(
        np.asarray(pc.list_parent_indices(lists)),
        start,
        end,
        concept.astype(np.int32),
        assertion.astype(np.uint8),
        tuple(key.partition("\t")[::2] for key in distinct),
    )
    return joined_mentions(found.take(cells.isna().to_numpy()[found.entry]), own)
