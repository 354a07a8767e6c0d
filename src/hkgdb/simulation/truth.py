"""The known graph behind a simulation: a noisy-OR model with a leak and a prevalence."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hkgdb.core.arrays import Floats
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph, positions, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.models.support import MAX_PAIRS
from hkgdb.simulation.population import check_range

_EDGES_PER_DISEASE = 24  # As in the published BIDMC graph: 3,709 edges of 156 diseases.
_LEAKS_PER_RECORD = 0.9
_SYMPTOMS_PER_DISEASE = 1.3


def random_graph(
    diseases: int = 156,
    symptoms: int = 491,
    seed: int = 0,
    symptoms_per_disease: float = _SYMPTOMS_PER_DISEASE,
) -> Graph:
    """A truth over made-up concepts, in which a few of each kind are far commoner than the rest.

    ``symptoms_per_disease`` is about how many symptoms a disease causes in one record.
    """
    check_range("diseases", diseases, 1, 100_000)
    check_range("symptoms", symptoms, 1, min(100_000, MAX_PAIRS // diseases))
    random = np.random.default_rng([seed, 0])
    degree = min(_EDGES_PER_DISEASE, (symptoms + 3) // 4)
    popularity = _long_tail(symptoms)
    chosen = [random.choice(symptoms, degree, replace=False, p=popularity) for _ in range(diseases)]
    disease_names, symptom_names = _names("disease", diseases), _names("symptom", symptoms)
    ends = disease_names.repeat(degree), symptom_names[np.concatenate(chosen)]
    edges = pd.DataFrame({"disease": ends[0], "symptom": ends[1]})
    edges["importance"] = _strengths(edges, symptoms_per_disease, random)
    return Graph(
        name="random",
        kind="reference",
        edges=ranked(edges),
        diseases=pd.DataFrame({"name": disease_names, "prevalence": _long_tail(diseases)}),
        symptoms=pd.DataFrame({"name": symptom_names, "leak": _leaks(symptoms)}),
        provenance=Provenance(description="A random graph of made-up concepts.", seed=seed),
    )


def as_truth(graph: Graph, seed: int = 0) -> Graph:
    """Any graph as a truth. What it does not say is drawn at random.

    Importances between 0 and 1 are taken as probabilities. A graph with other scores keeps each
    disease's best edges, in their order; one without scores keeps all.
    """
    if graph.edges.empty:
        raise InputError(f"The graph {graph.name!r} has no edges. Simulate from another.")
    random = np.random.default_rng([seed, 1])
    edges = graph.edges[["disease", "symptom", "importance", "rank"]]
    if not edges["importance"].between(0, 1).all():
        if edges["importance"].isna().all():
            edges = edges.sample(frac=1, random_state=random)
        else:
            edges = edges[edges["rank"] <= _EDGES_PER_DISEASE]
        edges = edges.assign(importance=_strengths(edges, _SYMPTOMS_PER_DISEASE, random))
    diseases, symptoms = graph.diseases, graph.symptoms
    prevalence = diseases.get("prevalence", diseases.get("records"))
    if prevalence is None or not prevalence.any():
        prevalence = random.permutation(_long_tail(len(diseases)))
    else:  # An imported graph may withhold some counts.
        prevalence = prevalence.fillna(prevalence.min()).astype(float)
    leaks = symptoms.get("leak")
    if leaks is None or leaks.isna().all():
        leaks = random.permutation(_leaks(len(symptoms)))
    else:  # The gate leaves out some leaks, mostly tiny ones.
        leaks = leaks.fillna(leaks.min())
    return replace(
        graph,
        kind="reference",
        edges=ranked(edges[edges["importance"] > 0]),
        diseases=diseases[["name"]].assign(prevalence=prevalence / prevalence.sum()),
        symptoms=symptoms[["name"]].assign(leak=leaks),
        comorbidities=graph.comorbidities.iloc[:0],
    )


def planted_importances(truth: Graph) -> Floats:
    """The truth's probabilities by disease and symptom, in the order of the records' columns."""
    importances = np.zeros((len(truth.diseases), len(truth.symptoms)))
    diseases = positions(truth.edges["disease"], truth.diseases["name"])
    symptoms = positions(truth.edges["symptom"], truth.symptoms["name"])
    importances[diseases, symptoms] = truth.edges["importance"]
    return importances


def _strengths(edges: pd.DataFrame, total: float, random: np.random.Generator) -> pd.Series:
    """Probabilities that fall with an edge's place among its disease's, and add up to ``total``."""
    by_disease = edges["disease"]
    shares = 1 / (edges.groupby("disease").cumcount() + 1.5)
    codes, names = pd.factorize(by_disease)
    totals = total * random.uniform(0.6, 1.4, len(names))[codes]
    return -np.expm1(-1.1 * totals * shares / shares.groupby(by_disease).transform("sum"))


def _long_tail(size: int) -> Floats:
    shares = 1 / (np.arange(size) + 4)
    return shares / shares.sum()


def _leaks(size: int) -> Floats:
    return _long_tail(size) * min(_LEAKS_PER_RECORD, size / 50)


def _names(kind: str, size: int) -> pd.Index:
    return pd.Index([f"{kind} {number:0{len(str(size))}}" for number in range(1, size + 1)])
