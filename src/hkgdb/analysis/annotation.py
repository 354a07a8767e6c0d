"""What the records say about a learned graph beyond its scores."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from hkgdb.analysis.comorbidity import MAX_DISEASES, comorbidities
from hkgdb.analysis.comparison import pair_matrix
from hkgdb.analysis.confounding import explanations
from hkgdb.analysis.dependence import patient_numbers
from hkgdb.analysis.diagnosis.calibration import calibrate, cases
from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.uncertainty import edge_uncertainty
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.progress import progress, showing_progress
from hkgdb.core.records import Records
from hkgdb.models.demographics import AGE_BRACKETS, indicators
from hkgdb.models.estimator import Columns, Floats
from hkgdb.models.noisy_or import NoisyOr


@dataclass(frozen=True, eq=False)
class Fit:
    """Noisy-OR on the diseases, with or without age bracket and sex as further inputs."""

    inputs: csr_array
    importances: Floats
    leaks: Floats

    @classmethod
    def of(cls, graph: Graph, records: Records) -> "Fit":
        """The fit that a graph without demographics already holds."""
        names = list(records.disease_names), list(records.symptom_names)
        importances = pair_matrix(graph.edges, "importance", *names, 0)
        return cls(records.diseases, importances, graph.symptoms["leak"].to_numpy())

    @classmethod
    def adjusted(cls, records: Records) -> "Fit":
        covariates = csr_array(indicators(records.details))
        model = NoisyOr().fit(records.diseases, records.symptoms, covariates)
        importances = np.vstack([model.importances_, model.covariate_importances_])
        return cls(hstack([records.diseases, covariates], format="csr"), importances, model.leaks_)


def annotated(graph: Graph, records: Records) -> Graph:
    """The graph with comorbidities and ``explained_by``. ``records`` are those it was fitted on.

    A noisy-OR graph also gets intervals, p-values, and the calibration that diagnosis needs.
    """
    if len(records.disease_names) > MAX_DISEASES:
        raise InputError(
            f"Comorbidity and confounding are worked out for up to {MAX_DISEASES:,} diseases. "
            "Raise --min-disease-records, or add --scores-only."
        )
    with progress("Working out confounding and uncertainty"), showing_progress(None):
        return _annotated(graph, records)


def _annotated(graph: Graph, records: Records) -> Graph:
    patients, adjusted = patient_numbers(records), Fit.adjusted(records)
    columns: Columns = {}
    if graph.provenance.model == NoisyOr.name:
        fit = adjusted if graph.provenance.settings["demographics"] else Fit.of(graph, records)
        columns = edge_uncertainty(
            fit.inputs, records.symptoms, fit.importances, fit.leaks, len(graph.diseases), patients
        )
        if len(cases(records)):
            seed = graph.provenance.seed or 0
            graph = replace(graph, calibration=calibrate(Network.of(graph), records, seed))
    columns["explained_by"] = explainers(records, adjusted)
    pairs = (
        pd.Index(records.disease_names).get_indexer(graph.edges["disease"]),
        pd.Index(records.symptom_names).get_indexer(graph.edges["symptom"]),
    )
    edges = graph.edges.assign(**{name: values[pairs] for name, values in columns.items()})
    return replace(
        graph,
        edges=edges.astype({"explained_by": "str"}),
        comorbidities=comorbidities(records, patients),
    )


def explainers(records: Records, adjusted: Fit) -> np.ndarray:
    """By disease and symptom: the disease, "age" or "sex" that explains a faded pair, or None."""
    diseases = len(records.disease_names)
    groups = np.append(np.arange(diseases), [diseases] * len(AGE_BRACKETS) + [diseases + 1] * 2)
    found = explanations(adjusted.inputs, records.symptoms, adjusted.importances, groups, diseases)
    return np.array([*records.disease_names, "age", "sex", None], dtype=object)[found]
