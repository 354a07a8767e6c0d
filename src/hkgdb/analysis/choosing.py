"""Applying a selection to a graph in memory."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from hkgdb.core.arrays import Booleans
from hkgdb.core.concepts import name_key
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.selection import UNSCORED_SYMPTOM, Selection, check_selection

if TYPE_CHECKING:
    import pandas as pd


def chosen(graph: Graph, selection: Selection, reference: Graph | None = None) -> Graph:
    """The graph with only the edges that ``selection`` chooses; with no rule, all of them."""
    if selection.match_reference:
        edges = _as_many_as(graph, reference)
    else:
        edges = graph.edges[passing(graph.name, graph.edges, selection)]
    return replace(graph, edges=edges.reset_index(drop=True))


def passing(graph: str, edges: Any, selection: Selection) -> Booleans:
    """Which edges meet a rule that needs no reference. ``edges`` gives their columns by name."""
    check_selection(graph, selection, edges, not np.isnan(edges["importance"]).all())
    if selection.top_k is not None:
        return edges["rank"] <= selection.top_k
    if selection.threshold is not None:
        return edges["importance"] >= selection.threshold
    if selection.fdr is not None:
        return edges["q_value"] <= selection.fdr
    return np.ones(len(edges["rank"]), bool)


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
