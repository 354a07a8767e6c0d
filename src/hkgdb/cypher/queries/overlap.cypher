// Which of a graph's top edges does a reference have too?
// $graph = "noisy_or_ed": a loaded graph
// $reference = "starter": a loaded reference (starter is model-labelled)
// $top_k = 25: how many of each disease's most important edges count
// $limit = 25: the most rows to return
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->(s)
USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
WHERE e.graph IN [$graph, $reference]
WITH d, s, collect(CASE e.graph WHEN $graph THEN e END)[0] AS own,
     collect(CASE e.graph WHEN $reference THEN e END)[0] AS known
WHERE own IS NOT NULL AND known IS NOT NULL AND (own.rank <= $top_k OR own.importance IS NULL)
RETURN d.name AS disease, s.name AS symptom, own.importance AS importance, own.rank AS rank
ORDER BY importance DESC, disease, symptom LIMIT toInteger($limit)
