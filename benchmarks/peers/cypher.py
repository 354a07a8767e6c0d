"""Plain Cypher through Neo4j's driver. ``login`` is a JSON file of address, user and password.

The peers' own edges have a type of their own, so that no index on edges slows them down.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import neo4j

BATCH = 10_000
MERGE = """
UNWIND $rows AS row
MATCH (d:PeerDisease {name: row.disease}), (s:PeerSymptom {name: row.symptom})
MERGE (d)-[e:PEER {graph: 'peer'}]->(s)
SET e.importance = row.importance, e.rank = row.rank, e.cooccurrences = row.cooccurrences
"""
EDGES = """
MATCH (d)-[e:HAS_SYMPTOM {graph: $graph}]->(s)
RETURN d.name AS disease, s.name AS symptom, e.importance AS importance, e.rank AS rank,
       e.cooccurrences AS cooccurrences
"""


def connect(login: str) -> neo4j.Driver:
    uri, *auth = json.loads(Path(login).read_text("utf-8"))
    return neo4j.GraphDatabase.driver(uri, auth=tuple(auth), notifications_min_severity="OFF")


def batches(file: str) -> Iterator[list[dict[str, Any]]]:
    rows = json.loads(Path(file).read_bytes())
    return (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))


def load(login: str, file: str) -> dict[str, Any]:
    with connect(login) as driver:
        for rows in batches(file):
            driver.execute_query(MERGE, rows=rows)
    return {}


def drop(login: str) -> dict[str, Any]:
    with connect(login) as driver:
        done = driver.execute_query("MATCH ()-[e:PEER]->() DELETE e")
    return {"edges": done.summary.counters.relationships_deleted}


def query(login: str, statement: str, **parameters: str) -> dict[str, Any]:
    with connect(login) as driver, driver.session() as session:
        return {"rows": session.run(statement, parameters).values()}
