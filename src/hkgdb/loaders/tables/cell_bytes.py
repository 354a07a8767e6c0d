"""A look at the bytes of a column, which is many times quicker than a search of its cells.

The bytes are read as signed numbers, so those of characters beyond ASCII are negative.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.core.arrays import Booleans


def may_hold(texts: pa.Array | pd.Series, up_to: str) -> bool:
    """False only if all characters are ASCII and come after ``up_to``.

    In ASCII, white space comes first, then most punctuation, then digits and letters.

    >>> may_hold(pa.array(["A12", "7"]), up_to="."), may_hold(pa.array(["7.0"]), up_to=".")
    (False, True)
    """
    contents = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in _chunks(texts))
    return any(len(content) and content.min() <= ord(up_to) for content in contents)


def end_bytes(
    texts: pa.Array | pd.Series, last: bool = False, if_empty: str = "z"
) -> NDArray[np.int8]:
    """The first byte of each text, or the last.

    >>> bytes(end_bytes(pa.array(["ab", "", "cd"]))), bytes(end_bytes(pa.array(["ab"]), last=True))
    (b'azc', b'b')
    """
    found = [np.zeros(0, np.int8)]
    for chunk in _chunks(texts):
        _, offsets, content = chunk.buffers()
        width = np.dtype(np.int64 if pa.types.is_large_string(chunk.type) else np.int32)
        bounds = np.frombuffer(offsets, width, len(chunk) + 1, chunk.offset * width.itemsize)
        places = bounds[1:] - 1 if last else bounds[:-1]
        found.append(np.frombuffer(content or b"\0", np.int8).take(places, mode="clip"))
        found[-1][bounds[1:] == bounds[:-1]] = ord(if_empty)
    return np.concatenate(found)


def may_start_with(texts: pa.Array | pd.Series, characters: str) -> Booleans:
    """False for each text that is not empty and starts with none of these characters."""
    wanted = np.frombuffer(characters.encode(), np.int8)
    return np.isin(end_bytes(texts, if_empty=characters[0]), wanted, kind="sort")


def _chunks(texts: pa.Array | pd.Series) -> list[pa.Array]:
    cells = pa.array(texts) if isinstance(texts, pd.Series) else texts
    return list(filter(len, cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]))
