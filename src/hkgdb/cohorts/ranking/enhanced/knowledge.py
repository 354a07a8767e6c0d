"""What the vocabulary and the graphs can add to a request."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hkgdb.cohorts.index.matching import stem, words_of
from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.mentions import ConceptKey
from hkgdb.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    from hkgdb.core.graph import Graph

EXPANSIONS = 5
UNSCORED_IMPORTANCE = 0.3
LEAK = 0.02  # The chance of a symptom without the disease.
OTHER_CAUSES = 10  # The likelihood ratio granted to "none of these diseases".


class Edges(NamedTuple):
    """What some graphs say, under the vocabulary's names.

    ``importances`` has, by disease and symptom, the highest that a graph gives, up to 1.
    ``own_words`` has each kind and name that the vocabulary lacks, and the name's words.
    """

    importances: dict[str, dict[str, float]]
    own_words: dict[ConceptKey, tuple[str, ...]]

    @classmethod
    def of(cls, vocabulary: Vocabulary, graphs: Iterable["Graph"]) -> "Edges":
        found = cls({}, {})

        @cache
        def standard(kind: Kind, name: str) -> str:
            if concept := vocabulary.get(kind, name) or vocabulary.match(name, kind):
                return concept.name
            found.own_words[kind, name] = tuple(words_of(name))
            return name

        for graph in graphs:
            for disease, symptom, importance in _evidence(graph):
                own = found.importances.setdefault(standard("disease", disease), {})
                name = standard("symptom", symptom)
                own[name] = max(own.get(name, 0), importance)
        return found


class Knowledge:
    def __init__(self, vocabulary: Vocabulary, edges: Edges) -> None:
        self.vocabulary, (self._importances, self.own_words) = vocabulary, edges
        symptoms = set[str]().union(*self._importances.values())
        self._nodes = {"disease": set(self._importances), "symptom": symptoms}
        self._own = {tuple(map(stem, words)): key for key, words in self.own_words.items() if words}
        self.longest_own_name = max(map(len, self._own), default=0)

    def own_concept(self, stems: Sequence[str]) -> ConceptKey | None:
        return self._own.get(tuple(stems))

    def symptoms_of(self, disease: ConceptKey) -> dict[ConceptKey, float]:
        """The disease's main symptoms, with their importance."""
        return _best("symptom", self._importances.get(self._node(disease), {}))

    def explanations(self, concepts: Collection[ConceptKey]) -> dict[ConceptKey, float]:
        """The diseases that best explain two or more of the symptoms, with their probability."""
        symptoms, evidence = sorted({self._node(("symptom", name)) for _, name in concepts}), {}
        for disease, importances in self._importances.items():
            ratios = [importances[name] / LEAK for name in symptoms if name in importances]
            if sum(ratio > 1 for ratio in ratios) >= 2:
                evidence[disease] = sum(map(math.log1p, ratios))
        best = _best("disease", evidence)
        total = np.logaddexp.reduce([math.log(OTHER_CAUSES), *best.values()])
        return {disease: math.exp(own - total) for disease, own in best.items()}

    def _node(self, concept: ConceptKey) -> str:
        """The concept's name in the graphs, or else that of its nearest ancestor there."""
        keys = [concept, *(ancestor.key for ancestor in self.vocabulary.ancestors(concept))]
        return next((name for kind, name in keys if name in self._nodes.get(kind, ())), "")


def _evidence(graph: "Graph") -> Iterable[tuple[str, str, float]]:
    """The edges whose score shows an effect."""
    no_effect = graph.provenance.score.no_effect if graph.provenance.score else 0
    edges = graph.edges[[*KINDS, "importance"]]
    edges = edges.assign(importance=(edges["importance"] - no_effect).fillna(UNSCORED_IMPORTANCE))
    edges = edges[edges["importance"] > 0]
    edges["importance"] /= edges.groupby("disease")["importance"].transform("max").clip(lower=1)
    return zip(*(edges[column].tolist() for column in edges), strict=True)


def _best(kind: Kind, values: Mapping[str, float]) -> dict[ConceptKey, float]:
    names = sorted(values, key=lambda name: (-values[name], name))
    return {(kind, name): values[name] for name in names[:EXPANSIONS]}
