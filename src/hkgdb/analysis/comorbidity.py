"""Pairs of diseases that share records more often than age and sex explain."""

from functools import partial
from math import comb

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu

from hkgdb.analysis.dependence import Histories
from hkgdb.analysis.discoveries import (
    FALSE_DISCOVERY_RATE,
    MIN_COOCCURRENCES,
    critical_z,
    normal_p_values,
    q_values,
)
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.arrays import Floats
from hkgdb.core.records import Records, column_counts
from hkgdb.models.counting import Pairs, cooccurrences, pairs_of, values_at, with_values
from hkgdb.models.tasks import dense_blocks

BAND_YEARS = 5


def comorbidities(records: Records, histories: Histories) -> pd.DataFrame:
    """Each pair once, strongest first, with Mantel and Haenszel's odds ratio.

    Strata are five-year age bands by sex. Only pairs with a raised ratio at a false discovery
    rate of 5% are kept.
    """
    diseases = records.diseases
    together = triu(cooccurrences(diseases, diseases), 1, format="csr")
    frequent = with_values(together, together.data * (together.data >= MIN_COOCCURRENCES))
    pairs = pairs_of(frequent)
    blocks = ((mentions, frequent[block]) for block, mentions in histories.blocks_of(diseases))
    effects = np.concatenate(list(spread_tasks(partial(_design_effects, histories), blocks)))
    log_ratio, variance = _mantel_haenszel(records, pairs)
    error = np.sqrt(variance * effects)
    p_values = np.where(np.isfinite(log_ratio), normal_p_values(log_ratio / error), 1)
    margin = critical_z() * error
    names = pd.array(records.disease_names, dtype="str")
    table = pd.DataFrame(
        {
            "disease": names[pairs[0]],
            "other": names[pairs[1]],
            "odds_ratio": np.exp(log_ratio),
            "ci_low": np.exp(log_ratio - margin),
            "ci_high": np.exp(log_ratio + margin),
            "p_value": p_values,
            "q_value": q_values(p_values, comb(len(names), 2)),
            "cooccurrences": frequent.data.astype(np.int64),
        }
    )
    found = table[table["q_value"] <= FALSE_DISCOVERY_RATE]
    return found.sort_values("odds_ratio", ascending=False, kind="stable", ignore_index=True)


def _design_effects(histories: Histories, block: tuple[csr_array, csr_array]) -> Floats:
    """For the number of records that each of some diseases shares with each of its partners."""
    mentions, partners = block
    return histories.sums(mentions, np.ones(mentions.nnz), 0, partners).design_effect


def _mantel_haenszel(records: Records, pairs: Pairs) -> tuple[Floats, Floats]:
    """The log odds ratio, and its variance by Robins, Breslow and Greenland. NaN if not finite."""
    bands = np.nan_to_num(records.details["age"].to_numpy() / BAND_YEARS + 1).astype(np.int16)
    strata = pd.factorize(3 * bands + records.details["sex"].cat.codes.to_numpy())[0]
    sizes, count = np.bincount(strata), len(records.disease_names)
    sums = np.zeros((5, len(pairs[0])))
    for block in dense_blocks(len(sizes), count**2):
        inside, total = (block.start <= strata) & (strata < block.stop), sizes[block, None]
        # Each of these strata gets its own columns, so that one pass counts for all of them.
        mentions, firsts = records.diseases[inside], count * np.arange(len(total))[:, None]
        shifts = np.repeat(count * (strata[inside] - block.start), np.diff(mentions.indptr))
        shape = mentions.shape[0], count * len(total)
        apart = csr_array((mentions.data, mentions.indices + shifts, mentions.indptr), shape)
        cells = (firsts + pairs[0]).ravel(), np.tile(pairs[1], len(total))
        both = (
            values_at(cooccurrences(apart, mentions), cells).reshape(len(total), -1).astype(float)
        )
        first, second = (column_counts(apart)[firsts + end] - both for end in pairs)
        neither = total - both - first - second
        r, s, p = both * neither / total, first * second / total, (both + neither) / total
        sums += [term.sum(axis=0) for term in (r, s, p * r, p * s + (1 - p) * r, (1 - p) * s)]
    r, s, pr, mixed, qs = np.where((sums[:2] > 0).all(axis=0), sums, np.nan)
    return np.log(r / s), (pr / r**2 + mixed / (r * s) + qs / s**2) / 2
