"""A clean table of mentions to stored sparse matrices, by pandas and SciPy."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, save_npz


def ingest(mentions: str, out: str) -> dict[str, Any]:
    rows = pd.read_csv(mentions, engine="pyarrow")
    rows["record"], ids = rows["record_id"].factorize()
    details = rows.drop_duplicates("record")[["record_id", "patient_id", "age"]]
    details.to_parquet(Path(out, "details.parquet"))
    counts = {"records": len(ids)}
    for kind, some in rows.groupby("kind"):
        columns, names = some["concept"].factorize()
        cells = np.ones(len(some), bool), (some["record"], columns)
        matrix = csr_array(cells, shape=(len(ids), len(names)))
        save_npz(Path(out, kind), matrix, compressed=False)
        counts[kind] = matrix.nnz
    return counts
