// Make a draft's edges part of a graph.
CALL {
  MATCH ()-[e:HAS_SYMPTOM {graph: $draft}]->() USING INDEX SEEK e:HAS_SYMPTOM(graph) RETURN e
  UNION ALL
  MATCH ()-[e:KNOWN_SYMPTOM {graph: $draft}]->() USING INDEX SEEK e:KNOWN_SYMPTOM(graph) RETURN e
}
SET e.graph = $graph
