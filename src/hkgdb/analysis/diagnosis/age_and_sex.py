"""How much likelier each age and sex is with a disease than among all patients."""

import numpy as np
import pandas as pd

from hkgdb.core.graph import AGE_GROUP_STARTS, PATIENT_GROUPS
from hkgdb.core.records import Records
from hkgdb.models.counting import pairs_of

_PRIOR_RECORDS = 5


def log_ratios(records: Records) -> pd.DataFrame:
    """A row per disease and a column for each of ``PATIENT_GROUPS``. Few records give about 0."""
    ages = np.nan_to_num(records.details["age"].to_numpy(), nan=-1)
    reached = sum((ages >= start).view(np.int8) for start in AGE_GROUP_STARTS)
    sexes = records.details["sex"].cat.codes.to_numpy() + 1
    owners, ratios = pairs_of(records.diseases), []
    for groups, size in ((reached, len(AGE_GROUP_STARTS) + 1), (sexes, 3)):  # 0 is for unknown.
        usual = np.bincount(groups, minlength=size)[1:] + 1
        cells = owners[1] * size + groups[owners[0]]
        counts = np.bincount(cells, minlength=records.diseases.shape[1] * size).reshape(-1, size)
        smoothed = counts[:, 1:] + _PRIOR_RECORDS * usual / usual.sum()
        ratios.append(smoothed / smoothed.sum(axis=1, keepdims=True) / (usual / usual.sum()))
    return pd.DataFrame(np.log(np.hstack(ratios)), columns=PATIENT_GROUPS)
