"""Ids as exports leave them, such that no two patients merge and none is split."""

import pandas as pd

from hkgdb.core.columns import run_starts
from hkgdb.loaders.tables.cell_bytes import end_bytes, may_hold, may_start_with
from hkgdb.loaders.tables.cells import Table

_NO_ID = ("", "NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "None", "\\N")
_NO_ONE = (
    r"(?i)[\[(<]?(n\W?[ad]|nan|nat|null|nil|none|\\n|unk|unknown|missing|blank|empty|undefined"
    r"|not[ _](applicable|available|known|recorded|specified)|anon(ymous)?|unidentified|unassigned"
    r"|redacted|masked|pending|tb[ad]|x{3,}|(unknown|no)[ _-]?(patient|id|mrn)|j(ohn|ane)[ _]doe)"
    r"[\])>]?|#(n/a|ref!|value!)|[-.?*_/ ]*|-(1|9+)|0{6,}|9{7,}"
)


def required_ids(table: Table, column: str) -> pd.Series:
    """Ids that every row must have. Rows with an exported ``NULL`` would become one record."""
    ids = table.frame[column]
    if may_start_with(ids, "Nn#\\").any():
        table.refuse(ids.isin(_NO_ID), f"{column} is empty or null. Fill it in or remove the row.")
    return ids


def optional_ids(texts: pd.Series) -> pd.Series:
    """The ids of patients or visits. A placeholder must not become one very ill patient.

    >>> optional_ids(pd.Series(["123.0", "007", "Unknown", ".", "1.5"])).tolist()
    ['123', '007', nan, nan, '1.5']
    """
    starts = run_starts(texts)  # The rows of a record repeat its ids.
    ids = given = texts if starts.all() else pd.Series(texts.array[starts])
    if may_hold(ids, up_to="."):
        ids = ids.str.replace(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", regex=True)
    # A look at the ends clears nearly all ids, and is far quicker than the pattern.
    last = end_bytes(ids, last=True)
    placeholders = (last < ord("0")) | (last > ord("9"))
    placeholders |= ids.str.startswith(("-", "0" * 6, "9" * 7)).to_numpy(bool)
    if placeholders.any():
        placeholders[placeholders] = ids[placeholders].str.fullmatch(_NO_ONE)
    if not placeholders.any() and (ids is given or ids.equals(given)):
        return texts
    return ids.mask(placeholders).take(starts.cumsum() - 1).set_axis(texts.index)
