"""Short pandas scripts, for clean input."""

from typing import Any

import pandas as pd


def diff(a: str, b: str) -> dict[str, Any]:
    pairs = pd.read_parquet(a).merge(pd.read_parquet(b), "outer", ["disease", "symptom"])
    moved = (pairs["rank_x"] - pairs["rank_y"]).abs() > 0
    changes = {
        "gained": pairs[pairs["rank_x"].isna()].sort_values("importance_y"),
        "lost": pairs[pairs["rank_y"].isna()].sort_values("importance_x"),
        "moved": pairs[moved].sort_values("importance_y"),
    }
    return {change: len(rows) for change, rows in changes.items()}


def select(documents: str, having: str, lacking: str) -> dict[str, Any]:
    """The patients with a code that starts one way, and none that starts the other."""
    rows = pd.read_parquet(documents, columns=["patient_id", "code"]).dropna()
    first, second = (
        set(rows["patient_id"][rows["code"].str.contains(rf"(?:^|\W){code}")].unique())
        for code in (having, lacking)
    )
    return {"patients": sorted(first - second)}
