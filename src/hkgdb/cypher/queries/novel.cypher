// Which of a graph's top edges does a reference lack, though it covers the disease?
// $graph = "noisy_or_ed": a loaded graph
// $reference = "starter": a loaded reference (starter is model-labelled)
// $top_k = 25: how many of each disease's most important edges count
// $limit = 25: the most rows to return
MATCH (r:Hkgdb {id: 'graph:' + $reference})
WITH [(r)-[:COVERS]->(c:Disease) | c] AS covered
CALL {
  MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->(s)
  USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
  WHERE e.graph IN [$graph, $reference]
  WITH d, s, collect(CASE e.graph WHEN $graph THEN e END)[0] AS own,
       collect(CASE e.graph WHEN $reference THEN e END)[0] AS known
  WHERE known IS NULL AND (own.rank <= $top_k OR own.importance IS NULL)
  RETURN d, s, own
}
WITH d, s, own WHERE d IN covered
RETURN d.name AS disease, s.name AS symptom, own.importance AS importance, own.rank AS rank
ORDER BY importance DESC, disease, symptom LIMIT toInteger($limit)
