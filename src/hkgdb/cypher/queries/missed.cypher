// Which edges of a reference are not among a graph's top edges, though it covers both ends?
// $graph = "noisy_or_ed": a loaded graph
// $reference = "starter": a loaded reference (starter is model-labelled)
// $top_k = 25: how many of each disease's most important edges count
// $limit = 25: the most rows to return
MATCH (g:Hkgdb {id: 'graph:' + $graph})
WITH [(g)-[:COVERS]->(c) | c] AS covered
CALL {
  MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->(s)
  USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
  WHERE e.graph IN [$graph, $reference]
  WITH d, s, collect(CASE e.graph WHEN $graph THEN e END)[0] AS own,
       collect(CASE e.graph WHEN $reference THEN e END)[0] AS known
  WHERE known IS NOT NULL AND (own IS NULL OR NOT (own.rank <= $top_k OR own.importance IS NULL))
  RETURN d, s, own
}
WITH d, s, own WHERE d IN covered AND s IN covered
RETURN d.name AS disease, s.name AS symptom, own.importance AS importance, own.rank AS rank
ORDER BY disease, symptom LIMIT toInteger($limit)
