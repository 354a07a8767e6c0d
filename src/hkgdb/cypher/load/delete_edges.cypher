// Remove a graph's edges, unless there are more than $most. Their ids need not reach the client.
CALL {
  MATCH ()-[e:HAS_SYMPTOM {graph: $graph}]->() USING INDEX SEEK e:HAS_SYMPTOM(graph) RETURN e
  UNION ALL
  MATCH ()-[e:KNOWN_SYMPTOM {graph: $graph}]->() USING INDEX SEEK e:KNOWN_SYMPTOM(graph) RETURN e
}
WITH e WHERE startNode(e):Hkgdb AND endNode(e):Hkgdb
WITH e LIMIT $most + 1
WITH collect(e) AS edges
UNWIND CASE WHEN size(edges) <= $most THEN edges ELSE [] END AS e
DELETE e
RETURN count(*) AS deleted
