"""How much each of several graphs has to say about each disease and each pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.graph import PATIENT_GROUPS, Graph, positions

# With this many records, chance moves an estimate about as much as sources differ anyway.
HALF_WEIGHT_RECORDS = 100


@dataclass(frozen=True, eq=False)
class Evidence:
    """The concepts of all the graphs, sorted.

    weights:
        By graph and disease: n / (n + 100) for n records. It is 1 where the graph does not give
        their number, and 0 where it lacks the disease.
    """

    graphs: Sequence[Graph]
    diseases: pd.Index
    symptoms: pd.Index
    weights: Floats

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Evidence":
        diseases, symptoms = (
            pd.Index(pd.concat([graph.concepts(kind)["name"] for graph in graphs]))
            .unique()
            .sort_values()
            for kind in KINDS
        )
        weights = [weight_of(_records(g, "disease")).fillna(1).reindex(diseases) for g in graphs]
        return cls(graphs, diseases, symptoms, np.nan_to_num(weights))

    @cached_property
    def _pairs(self) -> tuple[Integers, Integers]:
        keys = [
            positions(edges["disease"], self.diseases) * len(self.symptoms)
            + positions(edges["symptom"], self.symptoms)
            for edges in (graph.edges for graph in self.graphs)
        ]
        return np.unique(np.concatenate(keys), return_inverse=True)

    @cached_property
    def ends(self) -> tuple[Integers, Integers]:
        """The disease and the symptom of each pair that has an edge in any of the graphs."""
        return np.divmod(self._pairs[0], len(self.symptoms))

    @cached_property
    def places(self) -> list[Integers]:
        """For each graph, the pair of each of its edges."""
        return np.split(
            self._pairs[1], np.cumsum([len(g.edges) for g in self.graphs[:-1]], dtype=int)
        )

    @cached_property
    def covered(self) -> Booleans:
        """By graph and pair, whether the graph has both ends."""
        symptoms = [self.symptoms.isin(graph.symptoms["name"]) for graph in self.graphs]
        return (self.weights > 0)[:, self.ends[0]] & np.array(symptoms)[:, self.ends[1]]

    def column(self, name: str) -> Floats:
        """By graph and pair. Missing where the graph has no such edge, or no such column."""
        values = np.full((len(self.graphs), len(self.ends[0])), np.nan)
        for row, places, graph in zip(values, self.places, self.graphs, strict=True):
            if name in graph.edges:
                row[places] = graph.edges[name].astype(float)
        return values

    def total_records(self, kind: Kind) -> Floats:
        """Those of each concept in all the graphs. Missing where none gives their number."""
        counts = pd.concat([_records(graph, kind) for graph in self.graphs], axis=1)
        names = self.diseases if kind == "disease" else self.symptoms
        return counts.sum(axis=1, min_count=1).reindex(names).to_numpy(float)

    def groups(self) -> pd.DataFrame:
        """By disease, the mean log ratio of each age group and sex in the graphs that give it."""
        tables = [
            graph.calibration.reindex(range(len(graph.diseases)), columns=PATIENT_GROUPS)
            .set_axis(graph.diseases["name"])
            .reindex(self.diseases)
            for graph in self.graphs
        ]
        ratios = np.array(tables, dtype=float)
        weights = self.weights[:, :, None] * ~np.isnan(ratios)
        means = np.nansum(weights * ratios, axis=0) / np.maximum(weights.sum(axis=0), 1e-300)
        return pd.DataFrame(means, columns=PATIENT_GROUPS)


def weight_of(records: Any) -> Any:
    """For a disease with this many records in one source."""
    counted = np.maximum(records, 1)
    return counted / (counted + HALF_WEIGHT_RECORDS)


def _records(graph: Graph, kind: Kind) -> pd.Series:
    concepts = graph.concepts(kind).set_index("name")
    return concepts.reindex(columns=["records"])["records"].astype(float)
