"""What ``learn`` works out for diagnosis: each disease's regression, and who gets it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.diagnosis.probabilities import TERMS, beliefs
from hkgdb.compute.kernels import kernel
from hkgdb.compute.parallel import map_tasks
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.graph import AGE_GROUP_STARTS, PATIENT_GROUPS
from hkgdb.core.records import Records, column_counts
from hkgdb.models.counting import Rows, pairs_of, rows_of
from hkgdb.models.demographics import indicators
from hkgdb.models.patterns import identical_rows
from hkgdb.models.tasks import even_blocks

_PRIOR_RECORDS = 5
_MAX_MENTIONS = 400_000
_MAX_CELLS = 20_000_000
_ROWS_PER_CLASS = 2_000
_PILOT_ROWS = 1_000
_CELLS_PER_TASK = 200_000


def cases(records: Records) -> Integers:
    """The records that have both a symptom and a disease: those with something to diagnose."""
    sizes = np.diff(records.diseases.indptr), np.diff(records.symptoms.indptr)
    return np.flatnonzero(np.minimum(*sizes))


def calibrate(network: Network, records: Records, seed: int = 0) -> pd.DataFrame:
    """A row of ``TERMS`` per disease, fitted on the cases, or on a sample of very many."""
    random = np.random.default_rng(seed)
    rows = random.permutation(cases(records))
    mentions = np.cumsum(np.diff(records.symptoms.indptr)[rows])
    rows = rows[mentions <= _MAX_MENTIONS][: _MAX_CELLS // len(network.diseases)]
    symptoms = records.symptoms[rows]
    drawn, diseases, ill, odds, counts = _telling(network, symptoms, records.diseases[rows], random)
    context = contexts(symptoms, records.details[["age", "sex"]].iloc[rows])

    def regress(own: Integers) -> Floats:
        inputs = np.vstack([*beliefs(odds[own].astype(float)), context.take(drawn[own], axis=0).T])
        return _regress(inputs, ill[own], counts[own].astype(float))

    ends = np.cumsum(np.bincount(diseases, minlength=len(network.diseases)))
    by_disease = np.split(np.argsort(diseases, kind="stable"), ends[:-1])
    return pd.DataFrame(list(map(regress, by_disease)), columns=TERMS)


def contexts(symptoms: csr_array, details: pd.DataFrame) -> Floats:
    """By record, the ``TERMS`` that are the same for every disease."""
    sizes = np.diff(symptoms.indptr)
    return np.column_stack([np.ones(len(sizes)), sizes, indicators(details).toarray()])


def log_ratios(records: Records) -> pd.DataFrame:
    """By disease, how much likelier each of ``PATIENT_GROUPS`` is with it. Few records give 0."""
    ages = np.nan_to_num(records.details["age"].to_numpy(), nan=-1)
    reached: Any = sum((ages >= start).view(np.int8) for start in AGE_GROUP_STARTS)
    sexes = records.details["sex"].cat.codes.to_numpy() + 1
    owners, ratios = pairs_of(records.diseases), []
    for groups, size in ((reached, len(AGE_GROUP_STARTS) + 1), (sexes, 3)):  # 0 is for unknown.
        usual = np.bincount(groups, minlength=size)[1:] + 1
        cells = owners[1] * size + groups[owners[0]]
        counts = np.bincount(cells, minlength=records.diseases.shape[1] * size).reshape(-1, size)
        smoothed = counts[:, 1:] + _PRIOR_RECORDS * usual / usual.sum()
        ratios.append(smoothed / smoothed.sum(axis=1, keepdims=True) / (usual / usual.sum()))
    return pd.DataFrame(np.log(np.hstack(ratios)), columns=PATIENT_GROUPS)


def _telling(
    network: Network, symptoms: csr_array, diseases: csr_array, random: np.random.Generator
) -> list[NDArray[Any]]:
    """A sample of shuffled records for each disease. The many plain negatives say little.

    For each draw: the record, the disease, whether it has it, the network's odds, and how many
    records it stands for. Records with the same symptoms share the work of their odds.
    """
    records, count = diseases.shape
    appeal = _appeal(network.odds(rows_of(symptoms[:_PILOT_ROWS]))).mean(axis=0, dtype=float)
    well_rates = _ROWS_PER_CLASS / (appeal * records)
    ill_rates = (_ROWS_PER_CLASS / column_counts(diseases).clip(1)).clip(max=1)
    patterns = identical_rows(symptoms)
    order, firsts = (
        np.argsort(patterns, kind="stable"),
        np.append(0, np.bincount(patterns).cumsum()),
    )
    distinct, ordered = symptoms[order[firsts[:-1]]], rows_of(diseases[order])
    # With thousands of diseases there are millions of draws.
    kinds = np.min_scalar_type(records), np.min_scalar_type(count), bool, np.float32, np.float32

    def draw(task: tuple[slice, Floats]) -> list[NDArray[Any]]:
        block, due = task
        odds, own = network.odds(rows_of(distinct[block])), firsts[block.start : block.stop + 1]
        cells = np.empty(((own[-1] - own[0]) * count, 3), np.int32)
        chances = np.minimum(_appeal(odds) * well_rates.astype(np.float32), 1)
        size = _draw(own, ordered, chances, ill_rates, due, cells)
        rows, disease, ill = cells[:size].T
        at = patterns[order[rows]] - block.start, disease
        counts = 1 / np.where(ill, ill_rates[disease], chances[at])
        drawn = order[rows], disease, ill, odds[at], counts
        return [column.astype(kind) for column, kind in zip(drawn, kinds, strict=True)]

    blocks = even_blocks(distinct.shape[0], -(-_CELLS_PER_TASK // count))
    tasks = zip(blocks, random.random((len(blocks), 2, count)), strict=True)
    return list(map(np.concatenate, zip(*map_tasks(draw, tasks), strict=True)))


def _appeal(odds: Floats) -> Floats:
    return np.sqrt(odds, dtype=np.float32).clip(1e-3, 1)


@kernel
def _draw(
    firsts: Integers, rows: Rows, chances: Floats, ill_chances: Floats, due: Floats, cells: Integers
) -> int:
    """Systematic sampling: a record is drawn when the chances so far add up to what is ``due``.

    A pattern's records begin at its place in ``firsts``. Returns how many ``cells`` it filled.
    """
    (starts, diseases), size = rows, 0
    for pattern in range(len(chances)):
        first, end = firsts[pattern], firsts[pattern + 1]
        for disease in range(chances.shape[1]):
            chance, left = chances[pattern, disease], due[0, disease]
            while left < chance * (end - first):
                record, ill = min(first + int(left / chance), end - 1), False
                for entry in range(starts[record], starts[record + 1]):
                    ill |= diseases[entry] == disease
                if not ill:
                    cells[size, 0], cells[size, 1], cells[size, 2] = record, disease, 0
                    size += 1
                left += 1
            due[0, disease] = left - chance * (end - first)
        for record in range(first, end):
            for entry in range(starts[record], starts[record + 1]):
                own = diseases[entry]
                due[1, own] -= ill_chances[own]
                if due[1, own] < 0:
                    cells[size, 0], cells[size, 1], cells[size, 2] = record, own, 1
                    size, due[1, own] = size + 1, due[1, own] + 1
    return size


def _regress(inputs: Floats, ill: Booleans, counts: Floats) -> Floats:
    """Ridge logistic regression by Newton's method, drawn towards the network's own answer.

    ``inputs`` has a row for each of ``TERMS``.
    """
    centre = np.zeros(len(TERMS))
    centre[:2] = 1
    observed = inputs @ (counts * ill)

    def fit(weights: Floats) -> tuple[float, Floats]:
        scores = weights @ inputs
        odds = np.exp(np.minimum(scores, 40))  # Beyond this, log(1 + odds) is the score itself.
        loss = counts @ np.maximum(np.log1p(odds), scores) - observed @ weights
        return float(loss + np.sum((weights - centre) ** 2) / 2), odds / (1 + odds)

    weights, (loss, fitted) = centre, fit(centre)
    for _ in range(50):
        expected = counts * fitted
        slope = inputs @ expected - observed + weights - centre
        curvature = (inputs * (expected * (1 - fitted))) @ inputs.T + np.eye(len(centre))
        step = np.linalg.solve(curvature, slope)
        if slope @ step < 1e-2:
            break
        while (trial := fit(weights - step))[0] > loss:
            step /= 2
        weights, (loss, fitted) = weights - step, trial
    return weights
