"""What the records say about a learned graph beyond its scores."""

from dataclasses import replace

import pandas as pd

from hkgdb.analysis.adjustment import Fit, adjusted_fit
from hkgdb.analysis.comorbidity import comorbidities
from hkgdb.analysis.confounding import explanations
from hkgdb.analysis.dependence import Histories
from hkgdb.analysis.diagnosis.calibration import calibrate, cases
from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.uncertainty import edge_uncertainty
from hkgdb.core.graph import Graph
from hkgdb.core.progress import progress, showing_progress
from hkgdb.core.records import Records
from hkgdb.models.estimator import Columns, Estimator
from hkgdb.models.noisy_or import NoisyOr


def annotated(graph: Graph, records: Records, estimator: Estimator) -> Graph:
    """The graph that ``estimator`` fitted to ``records``, with comorbidities and ``explained_by``.

    A noisy-OR graph also gets intervals, p-values, and the calibration that diagnosis needs.
    """
    with progress("Working out confounding and uncertainty"), showing_progress(None):
        histories = Histories.of(records)
        fit = Fit.of(estimator, records) if isinstance(estimator, NoisyOr) else None
        columns = edge_uncertainty(fit, records.symptoms, histories) if fit else {}
        columns["explained_by"] = explanations(records, adjusted_fit(records, fit)).explained_by
        edges = _with_columns(graph.edges, records, columns).astype({"explained_by": "str"})
        graph = replace(graph, edges=edges, comorbidities=comorbidities(records, histories))
        if fit and len(cases(records)):
            seed = graph.provenance.seed or 0
            return replace(graph, calibration=calibrate(Network.of(graph), records, seed))
        return graph


def _with_columns(edges: pd.DataFrame, records: Records, columns: Columns) -> pd.DataFrame:
    pairs = (
        pd.Index(records.disease_names).get_indexer(edges["disease"]),
        pd.Index(records.symptom_names).get_indexer(edges["symptom"]),
    )
    return edges.assign(**{name: values[pairs] for name, values in columns.items()})
