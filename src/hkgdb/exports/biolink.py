"""What the Biolink Model calls our things, and how a graph's edges came to be known."""

import logging
from dataclasses import replace

import pandas as pd

from hkgdb.core.errors import listing
from hkgdb.core.graph import Graph
from hkgdb.vocabulary.prefixes import expand

ASSOCIATION = "biolink:DiseaseToPhenotypicFeatureAssociation"
HAS_PHENOTYPE = "biolink:has_phenotype"

# The importance that means "no effect", for the models whose edges reach below it.
NO_EFFECT = {
    "naive_bayes": 0.0,
    **dict.fromkeys(("causal", "causal_logistic", "causal_forest", "causal_naive_bayes"), 1.0),
}

log = logging.getLogger(__name__)


def evidence(graph: Graph) -> dict[str, str]:
    """Biolink's knowledge level and agent type. Who wrote a user's reference is unknown to us."""
    if graph.kind == "learned":
        level, agent = "statistical_association", "data_analysis_pipeline"
    elif graph.provenance.model_labelled:
        level, agent = "prediction", "computational_model"
    else:
        level, agent = "not_provided", "not_provided"
    return {"knowledge_level": level, "agent_type": agent}


def negated(graph: Graph, edges: pd.DataFrame) -> pd.Series:
    """True where the graph's model found the symptom no more likely with the disease.

    Elsewhere it is missing, not false: KGX reads any text in this slot as true.
    """
    against = edges["importance"] <= NO_EFFECT.get(graph.provenance.model or "", -float("inf"))
    return against.astype("boolean").where(against)


def affirmed(graph: Graph) -> Graph:
    """Without the negated edges, for a form that cannot mark them."""
    return replace(graph, edges=graph.edges[negated(graph, graph.edges).isna()])


def with_negation(graph: Graph) -> pd.DataFrame:
    """The edges, with the column ``negated`` if any of them is."""
    marks = negated(graph, graph.edges)
    return graph.edges.assign(negated=marks) if marks.any() else graph.edges


def caveat(graph: Graph) -> str | None:
    """What a reader must know before taking the graph for medical fact."""
    dataset = graph.provenance.dataset
    if dataset and dataset.simulated:
        return "Simulated: no real patient is behind this graph."
    if graph.provenance.model_labelled:
        return "Model-labelled: written by a language model, not by clinicians."
    return None


def known_links(graph: Graph) -> pd.DataFrame:
    """The links whose CURIEs all expand, in a fixed order. The others are reported."""
    links, columns = graph.links, ["term", "predicate", "justification"]
    curies = {curie for column in columns for curie in links[column].dropna().tolist()}
    if unknown := sorted(curie for curie in curies if curie and not expand(curie)):
        log.warning("Links are left out, as their prefix is unknown: %s.", listing(unknown))
        links = links[~links[columns].isin(unknown).any(axis=1)]
    return links.sort_values(["kind", "concept", "term", "predicate"], ignore_index=True)
