"""How one graph's edges differ from another's. It is worked out before pandas would have loaded."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from hkgdb.analysis.choosing import passing
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.arrow import as_arrow, as_numpy
from hkgdb.core.concepts import KINDS, name_key
from hkgdb.core.provenance import Provenance
from hkgdb.core.selection import Selection

if TYPE_CHECKING:
    import pandas as pd


class Edges(NamedTuple):
    """Those of a graph, with the columns of ``Graph.edges``."""

    graph: str
    provenance: Provenance
    table: pa.Table


@dataclass(frozen=True, eq=False)
class GraphDifference:
    """From graph ``a`` to graph ``b``. Each table has the largest changes first.

    A ``moved`` edge has another rank among its disease's edges; a ``rescored`` one has the same
    rank and another importance. A graph without importances has no ranks to compare.
    ``changes`` has the four tables for Arrow, and ``tables`` for pandas.
    """

    a: str
    b: str
    changes: dict[str, pa.Table]
    unchanged: int
    model_labelled: list[str]

    gained = property(lambda self: self.tables["gained"])
    lost = property(lambda self: self.tables["lost"])
    moved = property(lambda self: self.tables["moved"])
    rescored = property(lambda self: self.tables["rescored"])

    @cached_property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        ranks = {"rank_a": "Int64", "rank_b": "Int64"}
        return {change: table.to_pandas().astype(ranks) for change, table in self.changes.items()}


def graph_difference(a: Edges, b: Edges, selection: Selection) -> GraphDifference:
    """Compare the edges that ``selection`` chooses. One that it leaves out keeps its rank."""
    names = {
        end: _joined(pa.large_string(), a.table[end], b.table[end]).dictionary_encode()
        for end in KINDS
    }
    diseases, symptoms = map(_concept_numbers, names.values())
    keys = diseases * (symptoms.max(initial=0) + 1) + symptoms
    pairs, places = np.unique(keys, return_inverse=True)
    spelled = np.zeros(len(pairs), int)  # The edge that names each pair: b's, if it has one.
    np.maximum.at(spelled, places, np.arange(len(places)))
    in_a, rank_a, importance_a = _side(a, places[: len(a.table)], len(pairs), selection)
    in_b, rank_b, importance_b = _side(b, places[len(a.table) :], len(pairs), selection)
    moved, shift = np.abs(rank_b - rank_a) > 0, np.abs(importance_b - importance_a)
    kept = in_a & in_b

    def table(chosen: Booleans, size: Floats) -> pa.Table:
        rows = np.flatnonzero(chosen)[np.argsort(-size[chosen], kind="stable")]
        ends = {end: names[end].take(as_arrow(spelled[rows])).dictionary_decode() for end in KINDS}
        numbers = {
            "rank_a": _with_nulls(rank_a[rows]).cast(pa.int64()),
            "rank_b": _with_nulls(rank_b[rows]).cast(pa.int64()),
            "importance_a": _with_nulls(importance_a[rows]),
            "importance_b": _with_nulls(importance_b[rows]),
        }
        return pa.Table.from_arrays([*ends.values(), *numbers.values()], [*ends, *numbers])

    changes = {
        "gained": table(in_b & ~in_a, importance_b),
        "lost": table(in_a & ~in_b, importance_a),
        "moved": table(kept & moved, shift),
        "rescored": table(kept & ~moved & (shift > 0), shift),
    }
    labelled = [edges.graph for edges in (a, b) if edges.provenance.model_labelled]
    unchanged = int((kept & ~moved & ~(shift > 0)).sum())
    return GraphDifference(a.graph, b.graph, changes, unchanged, labelled)


def _side(
    edges: Edges, places: Integers, pairs: int, selection: Selection
) -> tuple[Booleans, Floats, Floats]:
    """By pair: whether the graph has it chosen, and its rank and importance there, or NaN."""
    own = {
        name: as_numpy(_joined(pa.float64(), edges.table[name]), np.nan)
        for name in {"rank", "importance", "q_value"}.intersection(edges.table.column_names)
    }
    chosen, (ranks, importances) = np.zeros(pairs, bool), np.full((2, pairs), np.nan)
    chosen[places] = passing(edges.graph, own, selection)
    ranks[places], importances[places] = own["rank"], own["importance"]
    return chosen, np.where(np.isnan(importances), np.nan, ranks), importances


def _joined(kind: pa.DataType, *columns: pa.ChunkedArray) -> pa.Array:
    parts = [chunk for column in columns for chunk in column.cast(kind).chunks]
    return pa.concat_arrays([pa.nulls(0, kind), *parts])


def _concept_numbers(names: pa.DictionaryArray) -> Integers:
    """In alphabetical order, and the same whatever a name's spelling."""
    keys = list(map(name_key, names.dictionary.to_pylist()))
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    return np.array([numbers[key] for key in keys], np.int64)[as_numpy(names.indices)]


def _with_nulls(values: Floats) -> pa.Array:
    buffers = [as_arrow(part).buffers()[1] for part in (~np.isnan(values), values)]
    return pa.Array.from_buffers(pa.float64(), len(values), buffers)
