"""What every reader of records yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from hkgdb.loaders.table import Table

UNCODED = "diagnoses with no known code, of which only the words count"


def _nothing() -> pd.Series:
    return pd.Series(dtype="str")


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows of an input. Rows with the same ``record_id`` end up as one record.

    ``rows`` has any of the columns of ``DETAILS``, and may have ``text``. Notes have a ``note_id``,
    and their visit as ``record_id``. ``codes`` and ``names`` are indexed by row label.
    A code reads ``system:code``; other codes for the same finding may follow after spaces, and its
    name after a tab, or after two if it is a clinician's own words. A name reads ``kind:name``.
    """

    rows: pd.DataFrame
    codes: pd.Series = field(default_factory=_nothing)
    names: pd.Series = field(default_factory=_nothing)
    set_aside: Mapping[str, int] = field(default_factory=dict)
    file: str = ""
    table: Table | None = None
    # The details of a visit's own row count before those of the notes and diagnoses within it.
    within_visits: bool = False
