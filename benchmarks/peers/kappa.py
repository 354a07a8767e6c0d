"""Raters' agreement by pandas and statsmodels."""

from pathlib import Path
from typing import Any

import pandas as pd
from statsmodels.stats.inter_rater import fleiss_kappa


def agreement(folder: str) -> dict[str, Any]:
    """Fleiss's kappa for each topic."""
    sheets = [pd.read_csv(path) for path in Path(folder).glob("*.csv")]
    votes = pd.concat(sheets).groupby(["topic", "characteristic"])["applies"].sum()
    counts = pd.DataFrame({"yes": votes, "no": len(sheets) - votes})
    return {topic: fleiss_kappa(rows.to_numpy()) for topic, rows in counts.groupby("topic")}
