"""The taxonomy's regression by statsmodels."""

import pickle
from pathlib import Path
from typing import Any

from statsmodels.othermod.betareg import BetaModel

from benchmarks.timing import timed


def model(sample: str, refits: str) -> dict[str, Any]:
    """The fit, then the first few of the refits that each leave a topic out, started from it."""
    scores, design, topics = pickle.loads(Path(sample).read_bytes())
    fit = BetaModel(scores, design).fit()
    kept = [topics != topic for topic in range(int(refits))]
    again = timed(lambda: [BetaModel(scores[k], design[k]).fit(fit.params) for k in kept])
    return {"sampled_seconds": again.seconds, "log_likelihood": fit.llf}
