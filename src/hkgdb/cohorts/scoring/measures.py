"""B-Pref and the other measures, by trec_eval's own code."""

from collections.abc import Sequence

import pandas as pd
from pytrec_eval import RelevanceEvaluator

from hkgdb.loaders.trec import Qrels, Rankings

SET_MEASURES = ("precision", "judged_precision", "recall")
COUNTS = ("retrieved", "judged", "relevant_retrieved", "relevant")

_OUR_NAMES = {
    "set_P": "precision",
    "set_recall": "recall",
    "num_ret": "retrieved",
    "num_rel_ret": "relevant_retrieved",
}


def measure_names(cutoffs: Sequence[int]) -> list[str]:
    """trec_eval's names for the measures of a ranking, then ``SET_MEASURES``.

    >>> measure_names([10])[:5]
    ['bpref', 'map', 'ndcg', 'P_10', 'ndcg_cut_10']
    """
    at_cutoffs = [f"{measure}_{k}" for measure in ("P", "ndcg_cut") for k in cutoffs]
    return ["bpref", "map", "ndcg", *at_cutoffs, *SET_MEASURES]


class Measurer:
    """Measures runs against one set of qrels, in which ``level`` and above is relevant."""

    def __init__(self, qrels: Qrels, level: int, cutoffs: Sequence[int]) -> None:
        self.names = measure_names(cutoffs)
        self.relevant = pd.Series(
            {topic: sum(g >= level for g in grades.values()) for topic, grades in qrels.items()}
        )
        # A negative grade means "not judged", and trec_eval fails on a topic with no other.
        self._qrels = {t: grades for t, grades in qrels.items() if max(grades.values()) >= 0}
        wanted = {*self.names, *_OUR_NAMES, "num_nonrel_judged_ret"} - set(SET_MEASURES)
        self._evaluator = RelevanceEvaluator(self._qrels, wanted, relevance_level=level)

    def measure(self, rankings: Rankings) -> pd.DataFrame:
        """A row for each topic that both the run and the qrels have."""
        topics = [topic for topic in self.relevant.index if topic in rankings]
        answered = {t: rankings[t] for t in topics if rankings[t] and t in self._qrels}
        found = pd.DataFrame.from_dict(self._evaluator.evaluate(answered), orient="index")
        columns = [*self.names, *COUNTS, "num_nonrel_judged_ret"]
        rows = found.rename(columns=_OUR_NAMES).reindex(topics, columns=columns, fill_value=0.0)
        rows["judged"] = rows["relevant_retrieved"] + rows.pop("num_nonrel_judged_ret")
        rows["judged_precision"] = rows["relevant_retrieved"] / rows["judged"].clip(lower=1)
        rows["retrieved"] = [len(rankings[topic]) for topic in topics]
        return self.completed(rows, topics)

    def completed(self, rows: pd.DataFrame, topics: Sequence[str]) -> pd.DataFrame:
        """The rows of exactly these topics. One that the run left out scores 0."""
        rows = rows.reindex(topics, fill_value=0).assign(relevant=self.relevant[list(topics)])
        return rows.astype(dict.fromkeys(self.names, float) | dict.fromkeys(COUNTS, int))
