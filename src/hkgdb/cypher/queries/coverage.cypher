// Which diseases does a graph cover, with how many records and edges?
// $graph = "noisy_or_ed": a loaded graph
CALL {
  MATCH (:Hkgdb {id: 'graph:' + $graph})-[c:COVERS]->(d:Disease)
  RETURN d, c.records AS records, 0 AS edges
  UNION ALL
  MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
  USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
  RETURN d, null AS records, count(e) AS edges
}
RETURN d.name AS disease, max(records) AS records, sum(edges) AS edges
ORDER BY disease
