"""From a score per patient to the best patients in order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The least that a match scores, so that one worth nothing still differs from no match.
TRACE = np.float32(1e-30)
_NOTHING = 1e-20


class Ranking(NamedTuple):
    patients: NDArray[np.int64]
    scores: NDArray[np.float32]


def best_patients(scores: NDArray[np.float64], top: int) -> Ranking:
    """The ``top`` patients with a match. Scores are single precision, and ties go by patient id."""
    # Positive floats sort as their bits do, so one integer holds both keys.
    keys = np.empty((len(scores), 2), "<u4")
    keys[:, 0] = np.arange(len(scores), dtype=np.uint32)
    keys[:, 1] = ~scores.astype(np.float32).view(np.uint32)
    ordered = keys.view("<u8").ravel()
    if top < len(scores):
        ordered.partition(top)
    ordered[:top].sort()
    best = (~keys[:top, 1]).view(np.float32)
    matched = np.count_nonzero(best)
    return Ranking(keys[:matched, 0].astype(np.int64), reported(best[:matched]))


def reported(scores: NDArray[np.floating]) -> NDArray[np.float32]:
    """Scores without the ``TRACE``."""
    return np.where(scores > _NOTHING, scores, 0).astype(np.float32)
