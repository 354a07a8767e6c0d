"""py2neo's bulk merge, into the same edges as the plain Cypher."""

import json
from pathlib import Path
from typing import Any

import py2neo
from py2neo.bulk import merge_relationships

from benchmarks.peers.cypher import batches

NUMBERS = ["importance", "rank", "cooccurrences"]


def load(login: str, file: str) -> dict[str, Any]:
    uri, *auth = json.loads(Path(login).read_text("utf-8"))
    client = py2neo.Graph(uri, auth=tuple(auth))
    for rows in batches(file):
        merge_relationships(
            client.auto(),
            [(r["disease"], ["peer", *map(r.get, NUMBERS)], r["symptom"]) for r in rows],
            ("PEER", "graph"),
            start_node_key=("PeerDisease", "name"),
            end_node_key=("PeerSymptom", "name"),
            keys=["graph", *NUMBERS],
        )
    return {}
