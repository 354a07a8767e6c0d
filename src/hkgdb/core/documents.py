"""Documents travel in batches: data frames with a row per note, or per structured row as text."""

import pandas as pd

from hkgdb.core.records import DETAILS

NOTE = "note"
SIMULATED_BY = "simulated_by"

COLUMNS = {
    "note_id": "str",
    "text": "str",
    "patient_id": DETAILS["patient_id"],
    "date": DETAILS["date"],
    "type": "str",
    "age": DETAILS["age"],
    "sex": DETAILS["sex"],
    "code": "str",
    "value": "float64",
}


def documents(columns: pd.DataFrame) -> pd.DataFrame:
    """Whichever of ``COLUMNS`` a source has, completed and typed. What is unknown is missing.

    ``code`` reads ``system:code``; ``value`` is the number that a lab test or vital sign gave.
    """
    frame = columns.reindex(columns=list(COLUMNS)).astype(COLUMNS)
    return frame.fillna({"text": "", "type": NOTE}).reset_index(drop=True)
