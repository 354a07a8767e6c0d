"""Each disease of a study: how well it is learned, what its records are like, and its edges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hkgdb.analysis.comparison import Comparison
from hkgdb.analysis.flags import best_against_worst, disease_traits, flag_rules, flagged
from hkgdb.core.concepts import name_key
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.privacy.tables import TableGate

UNSCORED = "not scored"
# Were the two told apart, the report would show which pairs have a small count.
MISSED_OR_LEFT_OUT = "missed or left out"

_PAIR = ["disease", "symptom"]


@dataclass(frozen=True, eq=False)
class DiseaseScores:
    """``comparison`` scores the whole graph, and ``shown`` is that graph once past the gate."""

    comparison: Comparison
    shown: Graph
    reference: Graph
    gate: TableGate
    top_k: int

    def diseases(self) -> pd.DataFrame:
        """From the best learned to the worst, with traits and flags."""
        table, gate = self._scores.join(self._flags), self.gate
        sex, age = (gate.records.details[column] for column in ("sex", "age"))
        rows = pd.Index(gate.records.disease_names).get_indexer(table["disease"])
        parts = {
            "share_female": [sex == "female", sex == "male", sex.isna()],
            "mean_age": [age.notna(), age.isna()],
        }
        for trait, groups in parts.items():
            table[trait] = table[trait].mask(gate.splits_few(*groups)[rows])
        for trait in ("mean_diseases", "mean_symptoms"):
            table[trait] = gate.rounded(table[trait], table["records"])
        return table.sort_values(["average_precision", "f1"], ascending=False, ignore_index=True)

    def flags(self) -> pd.DataFrame:
        """The share flagged among the best and the worst; the paper orders them by F1."""
        scored = self._scores.dropna(subset="average_precision")
        if len(scored) < 4:
            raise InputError("Fewer than four diseases are scored, too few for two groups.")
        table = best_against_worst(scored["average_precision"], self._flags)
        by_f1 = best_against_worst(scored["f1"], self._flags)
        table.insert(1, "rule", table["flag"].map(flag_rules(self._scores)))
        return table.assign(best_by_f1=by_f1["best"], worst_by_f1=by_f1["worst"])

    def edges(self) -> pd.DataFrame:
        """The top edges and the reference's, with intervals."""
        scores = self.shown.edges.reindex(columns=[*_PAIR, "importance", "ci_low", "ci_high"])
        edges = self.comparison.edges(self.top_k)
        edges = edges[edges["symptom"].isin(self.shown.symptoms["name"])].merge(scores, how="left")
        if self.gate.closed:
            absent = edges["importance"].isna()
            edges = edges[~absent | (edges["status"] != "extra")]
            edges = edges.assign(status=edges["status"].mask(absent, MISSED_OR_LEFT_OUT))
        edges = pd.concat([edges, self._unscored(set(edges["symptom"]))])
        edges = edges[edges["disease"].isin(self._scores["disease"])]
        order = ["disease", "importance", "symptom"]
        return edges.sort_values(order, ascending=[True, False, True], ignore_index=True)

    def _unscored(self, scored: set[str]) -> pd.DataFrame:
        """The reference's edges to symptoms outside the scope."""
        known = self.reference.edges[_PAIR]
        names = {name_key(name): name for name in self.comparison.diseases}
        outside = ~known["symptom"].map(name_key).isin(set(map(name_key, scored)))
        diseases = known["disease"].map(name_key).map(names)
        return known.assign(disease=diseases, status=UNSCORED, importance=np.nan)[outside]

    @cached_property
    def _scores(self) -> pd.DataFrame:
        scores = self.comparison.by_disease(self.top_k).merge(disease_traits(self.gate.records))
        return scores[scores["disease"].isin(self.shown.diseases["name"])]

    @cached_property
    def _flags(self) -> pd.DataFrame:
        return flagged(self._scores)
