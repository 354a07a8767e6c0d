"""Applying a selection to a graph in memory."""

from dataclasses import replace

import pandas as pd

from hkgdb.core.concepts import name_key
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.selection import UNSCORED_SYMPTOM, Selection, check_selection


def chosen(graph: Graph, selection: Selection, reference: Graph | None = None) -> Graph:
    """The graph with only the edges that ``selection`` chooses; with no rule, all of them."""
    edges = graph.edges
    check_selection(graph.name, selection, edges.columns, edges["importance"].notna().any())
    if selection.top_k is not None:
        edges = edges[edges["rank"] <= selection.top_k]
    elif selection.threshold is not None:
        edges = edges[edges["importance"] >= selection.threshold]
    elif selection.fdr is not None:
        edges = edges[edges["q_value"] <= selection.fdr]
    elif selection.match_reference:
        edges = _as_many_as(graph, reference)
    return replace(graph, edges=edges.reset_index(drop=True))


def _as_many_as(graph: Graph, reference: Graph | None) -> pd.DataFrame:
    """As in an evaluation, only the reference's edges to symptoms in scope count."""
    if reference is None:
        raise InputError("--match-reference needs a reference. Name one with --reference.")
    scope = set(_name_keys(graph.symptoms["name"])) - {UNSCORED_SYMPTOM}
    known = reference.edges[_name_keys(reference.edges["symptom"]).isin(scope)]
    edges = graph.edges[_name_keys(graph.edges["symptom"]).isin(scope)]
    allowed = _name_keys(edges["disease"]).map(_name_keys(known["disease"]).value_counts())
    return edges[edges.groupby("disease", sort=False).cumcount() < allowed]


def _name_keys(names: pd.Series) -> pd.Series:
    return names.map({name: name_key(name) for name in names.unique()}).astype("str")
