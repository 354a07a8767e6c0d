"""A look at the bytes of a column, which is many times quicker than a search of its cells."""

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
    # As signed numbers, the bytes of characters beyond ASCII are negative.
    contents = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in _chunks(texts))
    return any(len(content) and content.min() <= ord(up_to) for content in contents)


def may_end_in(texts: pa.Array, up_to: str) -> bool:
    """``may_hold`` for the first and the last character of each text."""
    ends = (_end_bytes(chunk, "z", last) for chunk in _chunks(texts) for last in (False, True))
    return may_hold(texts, up_to) and any(end.view(np.int8).min() <= ord(up_to) for end in ends)


def may_start_with(texts: pa.Array | pd.Series, characters: str) -> Booleans:
    """False for each text that is not empty and starts with none of these characters.

    >>> may_start_with(pa.array(["ab", "", "cd"]), "xc").tolist()
    [False, True, True]
    """
    firsts = [_end_bytes(chunk, characters[0]) for chunk in _chunks(texts)]
    found = [
        np.isin(first, np.frombuffer(characters.encode(), np.uint8), kind="sort")
        for first in firsts
    ]
    return np.concatenate([np.zeros(0, bool), *found])


def _chunks(texts: pa.Array | pd.Series) -> list[pa.Array]:
    cells = pa.array(texts) if isinstance(texts, pd.Series) else texts
    return list(filter(len, cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]))


def _end_bytes(texts: pa.Array, if_empty: str, last: bool = False) -> NDArray[np.uint8]:
    _, offsets, content = texts.buffers()
    width = np.dtype(np.int64 if pa.types.is_large_string(texts.type) else np.int32)
    bounds = np.frombuffer(offsets, width, len(texts) + 1, texts.offset * width.itemsize)
    places = bounds[1:] - 1 if last else bounds[:-1]
    found = np.frombuffer(content or b"\0", np.uint8).take(places, mode="clip")
    found[bounds[1:] == bounds[:-1]] = ord(if_empty)
    return found
