"""How one graph's edges differ from another's."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hkgdb.analysis.choosing import chosen
from hkgdb.core.arrays import Integers
from hkgdb.core.concepts import name_key
from hkgdb.core.graph import Graph
from hkgdb.core.selection import Selection

_COLUMNS = ["disease", "symptom", "rank_a", "rank_b", "importance_a", "importance_b"]


@dataclass(frozen=True, eq=False)
class GraphDifference:
    """From graph ``a`` to graph ``b``. Each table has the largest changes first.

    A ``moved`` edge has another rank among its disease's edges; a ``rescored`` one has the same
    rank and another importance. A graph without importances has no ranks to compare.
    """

    a: str
    b: str
    gained: pd.DataFrame
    lost: pd.DataFrame
    moved: pd.DataFrame
    rescored: pd.DataFrame
    unchanged: int
    model_labelled: list[str]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in ("gained", "lost", "moved", "rescored")}


def graph_difference(a: Graph, b: Graph, selection: Selection) -> GraphDifference:
    """Compare the edges that ``selection`` chooses. One that it leaves out keeps its rank."""
    first, second = map(_side, (a, b), _pair_numbers(a, b), (selection, selection))
    pairs = pd.merge(first, second, "outer", on="pair", suffixes=("_a", "_b"))
    for end in ("disease", "symptom"):
        pairs[end] = pairs[f"{end}_b"].fillna(pairs[f"{end}_a"])
    in_a, in_b = pairs["chosen_a"] == 1, pairs["chosen_b"] == 1
    places = (pairs["rank_b"] - pairs["rank_a"]).abs().fillna(0)
    shift = (pairs["importance_b"] - pairs["importance_a"]).abs().fillna(0)
    kept = in_a & in_b

    def table(rows: pd.Series, size: pd.Series) -> pd.DataFrame:
        order = size[rows].sort_values(ascending=False, kind="stable").index
        return pairs.loc[order, _COLUMNS].reset_index(drop=True)

    return GraphDifference(
        a=a.name,
        b=b.name,
        gained=table(in_b & ~in_a, pairs["importance_b"]),
        lost=table(in_a & ~in_b, pairs["importance_a"]),
        moved=table(kept & (places > 0), shift),
        rescored=table(kept & (places == 0) & (shift > 0), shift),
        unchanged=int((kept & (places == 0) & (shift == 0)).sum()),
        model_labelled=[graph.name for graph in (a, b) if graph.provenance.model_labelled],
    )


def _side(graph: Graph, pairs: Integers, selection: Selection) -> pd.DataFrame:
    edges = graph.edges.assign(pair=pairs)
    picked = chosen(replace(graph, edges=edges), selection).edges["pair"]
    return edges[["pair", "disease", "symptom", "importance"]].assign(
        rank=edges["rank"].astype("Int64").where(edges["importance"].notna()),
        chosen=edges["pair"].isin(picked).astype(int),
    )


def _pair_numbers(a: Graph, b: Graph) -> list[Integers]:
    """For each graph's edges, a number per pair of concepts, whatever their spelling, in order."""
    numbers = np.zeros(len(a.edges) + len(b.edges), np.int64)
    for end in ("disease", "symptom"):
        places, names = pd.concat([a.edges[end], b.edges[end]]).factorize()
        concepts, keys = names.map(name_key).factorize(sort=True)
        numbers = numbers * len(keys) + concepts[places]
    return np.split(numbers, [len(a.edges)])
