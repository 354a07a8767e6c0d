"""The do-ratio: mean P(symptom) with a disease set to 1 in every record, over that with 0."""

from functools import partial

import numpy as np

from hkgdb.compute.kernels import kernel
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.provenance import Score
from hkgdb.models.counting import Rows
from hkgdb.models.estimator import Estimator
from hkgdb.models.patterns import Patterns
from hkgdb.models.tasks import even_blocks

_SYMPTOMS_PER_TASK = 64
_FEWEST_EXPECTED = 1e-3


class CausalEstimator(Estimator):
    """It predicts each symptom from the diseases, and scores a pair by the do-ratio."""

    importance = (
        "the do-ratio: how many times likelier the disease makes the symptom (1: no effect)"
    )
    score = Score("ratio", no_effect=1.0)
    takes_covariates = True
    predicts = "symptom"


def do_ratio(with_disease: Floats, without_disease: Floats) -> Floats:
    """From the expected numbers of records with the symptom. A floor keeps the ratio finite."""
    return with_disease.clip(_FEWEST_EXPECTED) / without_disease.clip(_FEWEST_EXPECTED)


def linear_do_ratios(patterns: Patterns, weights: Floats, diseases: int) -> Floats:
    """For log-odds that are linear in the inputs. Row 0 of ``weights`` is the intercept."""
    blocks = (weights[:, block] for block in even_blocks(weights.shape[1], _SYMPTOMS_PER_TASK))
    ratios = partial(_block_ratios, patterns.rows, patterns.counts, diseases)
    return np.hstack(list(spread_tasks(ratios, blocks)))


def _block_ratios(rows: Rows, counts: Integers, diseases: int, weights: Floats) -> Floats:
    on, off = np.zeros((2, diseases, weights.shape[1]))
    _intervene(*rows, counts, np.exp(-np.ascontiguousarray(weights)), on, off)
    return do_ratio(on, off)


@kernel
def _intervene(
    starts: Integers, inputs: Integers, counts: Integers, factors: Floats, on: Floats, off: Floats
) -> None:
    """Add up P(symptom) = 1 / (1 + product of factors) with each disease on, and off."""
    symptoms = factors.shape[1]
    against, expected = np.empty(symptoms), np.empty(symptoms)
    for row in range(len(counts)):
        for symptom in range(symptoms):
            against[symptom] = factors[0, symptom]
        for entry in range(starts[row], starts[row + 1]):
            for symptom in range(symptoms):
                against[symptom] *= factors[inputs[entry] + 1, symptom]
        count, present = float(counts[row]), inputs[starts[row] : starts[row + 1]]
        seen = 0
        for symptom in range(symptoms):
            expected[symptom] = count / (1 + against[symptom])
        for disease in range(len(on)):
            if seen < len(present) and present[seen] == disease:
                seen += 1
                for symptom in range(symptoms):
                    removed = against[symptom] / factors[disease + 1, symptom]
                    on[disease, symptom] += expected[symptom]
                    off[disease, symptom] += count / (1 + removed)
            else:
                for symptom in range(symptoms):
                    added = against[symptom] * factors[disease + 1, symptom]
                    on[disease, symptom] += count / (1 + added)
                    off[disease, symptom] += expected[symptom]
