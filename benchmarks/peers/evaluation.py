"""A graph's scores by scikit-learn, from edges that plain Cypher reads."""

from typing import Any

from sklearn.metrics import average_precision_score, f1_score

from benchmarks.peers.cypher import query

PAIRS = """
MATCH (d)-[e:HAS_SYMPTOM {graph: $graph}]->(s)
RETURN e.importance, e.rank <= 25, EXISTS {(d)-[:KNOWN_SYMPTOM {graph: $reference}]->(s)}
"""


def evaluate(login: str, graph: str, reference: str) -> dict[str, Any]:
    """Right only where every pair has an edge."""
    rows = query(login, PAIRS, graph=graph, reference=reference)["rows"]
    importance, chosen, known = zip(*rows, strict=True)
    return {"f1": f1_score(known, chosen), "auprc": average_precision_score(known, importance)}
