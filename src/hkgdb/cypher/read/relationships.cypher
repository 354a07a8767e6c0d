// The relationships that belong to one graph, as lists for each type and start node.
CALL {
  MATCH ()-[e:HAS_SYMPTOM {graph: $graph}]->() USING INDEX SEEK e:HAS_SYMPTOM(graph) RETURN e
  UNION ALL
  MATCH ()-[e:KNOWN_SYMPTOM {graph: $graph}]->() USING INDEX SEEK e:KNOWN_SYMPTOM(graph) RETURN e
  UNION ALL
  MATCH ()-[e:OCCURS_WITH {graph: $graph}]->() USING INDEX SEEK e:OCCURS_WITH(graph) RETURN e
  UNION ALL
  MATCH ()-[e:COVERS {graph: $graph}]->() USING INDEX SEEK e:COVERS(graph) RETURN e
  UNION ALL
  MATCH ()-[e:LEARNED_FROM {graph: $graph}]->() RETURN e
}
WITH e, startNode(e) AS a, endNode(e) AS b
WHERE b:Hkgdb
WITH type(e) AS type, a, collect([elementId(e), b.id, properties(e)]) AS rows
WHERE a:Hkgdb
RETURN type, a.id AS start, rows
