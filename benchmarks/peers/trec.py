"""trec_eval's own code, through pytrec_eval and its readers."""

from pathlib import Path
from typing import Any

import pytrec_eval

MEASURES = {"bpref", "map", "ndcg", "P.10,100", "ndcg_cut.10,100", "set_P", "set_recall"}


def score(qrels: str, run: str) -> dict[str, Any]:
    """Each run's mean of each measure."""
    with Path(qrels).open(encoding="utf-8") as lines:
        evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(lines), MEASURES)
    means = {}
    for path in Path(run).glob("*.run") if Path(run).is_dir() else [Path(run)]:
        with path.open(encoding="utf-8") as lines:
            rows = list(evaluator.evaluate(pytrec_eval.parse_run(lines)).values())
        means[path.stem] = {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}
    return means
