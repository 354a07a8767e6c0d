"""A graph beside a reference, pair by pair: ``evaluate``'s measures without a database.

The study scores dozens of graphs a thousand times each, which is no job for Cypher.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hkgdb.core.arrays import Booleans, Floats
from hkgdb.core.concepts import name_key
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph, positions
from hkgdb.core.selection import UNSCORED_SYMPTOM

RESAMPLES = 2_000


@dataclass(frozen=True, eq=False)
class Comparison:
    """The pairs in scope, as disease by symptom matrices. Both lists of names are sorted.

    ``importance`` is minus infinity where the graph has no edge.
    """

    diseases: list[str]
    symptoms: list[str]
    importance: Floats
    known: Booleans

    def auprc(self, weights: Floats | None = None) -> Floats:
        """Average precision, with each disease counted as often as each row of ``weights`` says."""
        weights = np.ones(len(self.diseases)) if weights is None else weights
        chosen, shared = self._counts_by_threshold
        # In place: for thousands of resamples these are large.
        precision = weights @ chosen
        np.divide(weights @ shared, np.maximum(precision, 1, out=precision), out=precision)
        total = np.einsum("...t,...t", weights @ np.diff(shared, prepend=0), precision)
        return total / np.maximum(weights @ shared[:, -1], 1)

    def curve(self) -> pd.DataFrame:
        """Precision and recall at each threshold that gains a reference edge."""
        chosen, shared = (counts.sum(axis=0) for counts in self._counts_by_threshold)
        return pd.DataFrame({"recall": shared / shared[-1], "precision": shared / chosen})

    def top(self, k: int) -> Booleans:
        """Each disease's ``k`` most important edges. The stable sort breaks ties by name."""
        order = np.argsort(-self.importance, axis=1, kind="stable")
        return (np.argsort(order, axis=1) < k) & (self.importance > -np.inf)

    def by_disease(self, k: int) -> pd.DataFrame:
        """Each disease's average precision, and the precision, recall and F1 of its top ``k``.

        Only the first is 1 whenever the reference's symptoms come first, however few they are.
        """
        top = self.top(k)
        chosen, known, shared = (pairs.sum(axis=1) for pairs in (top, self.known, top & self.known))
        return pd.DataFrame(
            {
                "disease": self.diseases,
                "average_precision": self._average_precisions(),
                "f1": _ratio(2 * shared, chosen + known),
                "precision": _ratio(shared, chosen),
                "recall": _ratio(shared, known),
            }
        )

    def edges(self, k: int) -> pd.DataFrame:
        """The top ``k`` edges and the reference's, each ``shared``, ``extra`` or ``missed``."""
        top = self.top(k)
        rows, columns = pairs = np.nonzero(top | self.known)
        edges = {
            "disease": np.array(self.diseases)[rows],
            "symptom": np.array(self.symptoms)[columns],
            "status": np.select([~top[pairs], self.known[pairs]], ["missed", "shared"], "extra"),
        }
        return pd.DataFrame(edges)

    def _average_precisions(self) -> Floats:
        """Missing for a disease with no reference edge in scope."""
        chosen, shared = self._counts_by_threshold
        total = (np.diff(shared, prepend=0) * _ratio(shared, chosen)).sum(axis=1)
        return np.where(shared[:, -1] > 0, _ratio(total, shared[:, -1]), np.nan)

    @cached_property
    def _counts_by_threshold(self) -> tuple[Floats, Floats]:
        """Per disease and falling threshold: the pairs at or above it, and the known ones."""
        thresholds = np.unique(-self.importance[self.known])

        def at_or_above(scores: Floats) -> NDArray[np.intp]:
            return np.searchsorted(np.sort(-scores), thresholds, side="right")

        rows = list(zip(self.importance, self.known, strict=True))
        chosen = [at_or_above(scores) for scores, _ in rows]
        shared = [at_or_above(scores[known]) for scores, known in rows]
        return np.array(chosen, dtype=float), np.array(shared, dtype=float)


def compare(graph: Graph, reference: Graph) -> Comparison:
    """Scope: the diseases that both cover, by the symptoms that ``graph`` covers, less pain."""
    in_reference = set(map(name_key, reference.diseases["name"]))
    diseases = sorted(
        name for name in graph.diseases["name"].tolist() if name_key(name) in in_reference
    )
    symptoms = sorted(
        name for name in graph.symptoms["name"].tolist() if name_key(name) != UNSCORED_SYMPTOM
    )
    importance = _pair_matrix(graph.edges, "importance", diseases, symptoms, -np.inf)
    known = _pair_matrix(reference.edges.assign(known=1), "known", diseases, symptoms, 0) > 0
    if not known.any():
        raise InputError(
            f"The reference {reference.name!r} has no edge between the diseases and symptoms of "
            f"{graph.name!r}. Choose another reference, or add its names to the vocabulary."
        )
    return Comparison(diseases, symptoms, importance, known)


def resampled_diseases(diseases: int, seed: int) -> Floats:
    """How often each disease is drawn in each resample. Graphs that share these pair up."""
    draws = np.random.default_rng(seed).multinomial(diseases, [1 / diseases] * diseases, RESAMPLES)
    return draws.astype(float)


class Auprc(NamedTuple):
    """A graph's AUPRC, or a difference of two: as measured, and in each resample."""

    estimate: float
    resampled: Floats

    @classmethod
    def of(cls, comparison: Comparison, resamples: Floats) -> "Auprc":
        return cls(float(comparison.auprc()), comparison.auprc(resamples))

    def less(self, other: "Auprc") -> "Auprc":
        return Auprc(self.estimate - other.estimate, self.resampled - other.resampled)

    def columns(self, name: str) -> dict[str, float]:
        """The estimate with its 95% percentile interval, for a table."""
        low, high = np.percentile(self.resampled, [2.5, 97.5])
        return {name: self.estimate, f"{name}_low": float(low), f"{name}_high": float(high)}


def _pair_matrix(
    edges: pd.DataFrame, column: str, diseases: list[str], symptoms: list[str], absent: float
) -> Floats:
    """A column of an edge table as a matrix over these names."""
    rows, columns = (
        positions(edges["disease"], diseases, name_key),
        positions(edges["symptom"], symptoms, name_key),
    )
    inside = (rows >= 0) & (columns >= 0)
    matrix = np.full((len(diseases), len(symptoms)), absent, dtype=float)
    matrix[rows[inside], columns[inside]] = edges[column].to_numpy()[inside]
    return matrix


def _ratio(part: NDArray[np.number], whole: NDArray[np.number]) -> Floats:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
