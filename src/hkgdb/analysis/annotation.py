"""What the records say about a learned graph beyond its scores."""

from collections.abc import Callable
from dataclasses import replace
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from hkgdb.analysis.adjustment import Fit, adjusted_fit
from hkgdb.analysis.comorbidity import comorbidities
from hkgdb.analysis.confounding import explanations
from hkgdb.analysis.dependence import Histories
from hkgdb.analysis.diagnosis.calibration import calibrate, cases, log_ratios
from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.uncertainty import edge_uncertainty
from hkgdb.compute.parallel import map_tasks
from hkgdb.core.graph import Graph, positions
from hkgdb.core.progress import progress, showing_progress
from hkgdb.core.records import Records
from hkgdb.models.counting import Pairs
from hkgdb.models.estimator import Columns, Estimator
from hkgdb.models.noisy_or import NoisyOr
from hkgdb.models.pooled_noisy_or import PooledNoisyOr

_FULL_SILENCE = 0.9


def annotated(graph: Graph, records: Records, estimator: Estimator) -> Graph:
    """The graph that ``estimator`` fitted to ``records``, with comorbidities and ``explained_by``.

    A noisy-OR graph also gets intervals, p-values and the calibration of its diagnoses. A pooled
    one gets the p-values of the noisy-OR that it started from.
    """
    model = estimator.noisy_or_ if isinstance(estimator, PooledNoisyOr) else estimator
    fit, pooled = (
        Fit.of(model, records) if isinstance(model, NoisyOr) else None,
        model is not estimator,
    )

    def calibration() -> pd.DataFrame:
        # The network takes a record's silence at its word, which one with exclusions is not.
        if not fit or pooled or fit.absences.silence <= _FULL_SILENCE or not len(cases(records)):
            return log_ratios(records)
        terms = calibrate(Network.of(graph), records, graph.provenance.seed or 0)
        return terms.join(log_ratios(records))

    def tests() -> Graph:
        histories, edges = Histories.of(records), graph.edges
        if fit:
            tested = edge_uncertainty(fit, records.symptoms, histories)
            edges = _with_columns(edges, records, *tested)
        if pooled:  # The tests are about the pair, but the intervals are not of this importance.
            edges = edges.drop(columns=["ci_low", "ci_high"]).fillna({"p_value": 1, "q_value": 1})
        faded = explanations(records, adjusted_fit(records, fit))
        edges = _with_columns(edges, records, faded.pairs, {"explained_by": faded.explained_by})
        edges = edges.astype({"explained_by": "str"})
        return replace(graph, edges=edges, comorbidities=comorbidities(records, histories))

    # Either alone would leave a core idle. The first stays in this thread, and on its cluster.
    steps: list[Callable[[], Any]] = [tests, calibration]
    with progress("Working out confounding and uncertainty"), showing_progress(None):
        tested, terms = map_tasks(call, steps)
    return replace(tested, calibration=terms)


def _with_columns(
    edges: pd.DataFrame, records: Records, pairs: Pairs, columns: Columns
) -> pd.DataFrame:
    """``columns`` have a value for each of ``pairs``. For other edges they are missing."""
    ends = (
        positions(edges["disease"], records.disease_names),
        positions(edges["symptom"], records.symptom_names),
    )
    shape = len(records.disease_names), len(records.symptom_names)
    known = pd.DataFrame(columns, np.ravel_multi_index(pairs, shape))
    return edges.join(known.reindex(np.ravel_multi_index(ends, shape)).set_axis(edges.index))
