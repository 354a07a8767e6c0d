"""What the vocabulary and the graphs can add to a request."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.graph import Graph
from hkgdb.text.extractor import Extractor
from hkgdb.text.terms import concept_terms
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.vocabulary import Vocabulary

EXPANSIONS = 5
UNSCORED_IMPORTANCE = 0.3
LEAK = 0.02  # The chance of a symptom without the disease.
OTHER_CAUSES = 10  # The likelihood ratio granted to "none of these diseases".


class Knowledge:
    """The graphs' edges as one table, each with the highest importance that a graph gives it."""

    def __init__(self, vocabulary: Vocabulary, graphs: Sequence[Graph]) -> None:
        self.concepts = {(concept.kind, concept.name): concept for concept in vocabulary.concepts}
        tables = [self._edges_of(graph, vocabulary) for graph in graphs]
        edges = pd.concat(tables) if tables else pd.DataFrame(columns=[*KINDS, "importance"])
        self._edges = edges.groupby(list(KINDS), as_index=False)["importance"].max()
        self.extractor = Extractor(concept_terms(self.concepts.values()))

    def symptoms_of(self, disease: Concept) -> dict[Concept, float]:
        """The disease's main symptoms, with their importance."""
        edges = self._edges[self._edges["disease"] == disease.name]
        return self._best("symptom", edges.set_index("symptom")["importance"])

    def explanations(self, symptoms: Collection[Concept]) -> dict[Concept, float]:
        """The diseases that best explain two or more of the symptoms, with their probability."""
        edges = self._edges[self._edges["symptom"].isin([symptom.name for symptom in symptoms])]
        importances = edges["importance"].astype(float)
        explained = (importances > LEAK).groupby(edges["disease"]).sum()
        evidence = np.log1p(importances / LEAK).groupby(edges["disease"]).sum()[explained >= 2]
        best = evidence.nlargest(EXPANSIONS)
        total = np.logaddexp.reduce([np.log(OTHER_CAUSES), *best])
        return self._best("disease", np.exp(best - total))

    def _best(self, kind: Kind, values: pd.Series) -> dict[Concept, float]:
        best = values.astype(float).nlargest(EXPANSIONS)
        return {self.concepts[kind, name]: value for name, value in best.items()}

    def _edges_of(self, graph: Graph, vocabulary: Vocabulary) -> pd.DataFrame:
        """Edges under the vocabulary's names, with importances above 0 and up to 1."""
        edges = graph.edges[[*KINDS, "importance"]].fillna({"importance": UNSCORED_IMPORTANCE})
        edges = edges[edges["importance"] > 0]
        edges["importance"] /= edges.groupby("disease")["importance"].transform("max").clip(lower=1)
        for kind in KINDS:
            names = {name: self._learn(vocabulary, kind, name) for name in edges[kind].unique()}
            edges[kind] = edges[kind].map(names)
        return edges

    def _learn(self, vocabulary: Vocabulary, kind: Kind, name: str) -> str:
        """A concept that the vocabulary lacks is known by its name alone."""
        concept = vocabulary.match(name, kind) or Concept(kind, name)
        return self.concepts.setdefault((kind, concept.name), concept).name
