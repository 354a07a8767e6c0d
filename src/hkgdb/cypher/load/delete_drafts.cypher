// Remove one batch of the edges that belong to no graph.
CALL {
  MATCH ()-[e:HAS_SYMPTOM]->() USING INDEX SEEK e:HAS_SYMPTOM(graph)
  WHERE e.graph STARTS WITH $prefix RETURN e
  UNION ALL
  MATCH ()-[e:KNOWN_SYMPTOM]->() USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
  WHERE e.graph STARTS WITH $prefix RETURN e
}
WITH e WHERE startNode(e):Hkgdb
WITH e LIMIT $batch
DELETE e
RETURN count(*) AS deleted
