// How do a disease's top symptoms compare with a reference's?
// $disease: a disease
// $graph = "noisy_or_ed": a loaded graph
// $reference = "starter": a loaded reference (starter is model-labelled)
// $top_k = 25: how many of each disease's most important edges count
MATCH (d:Hkgdb {id: $disease})-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->(s)
WHERE e.graph IN [$graph, $reference]
WITH d, s, collect(CASE e.graph WHEN $graph THEN e END)[0] AS own,
     collect(CASE e.graph WHEN $reference THEN e END)[0] AS known
WITH s, own, known, own IS NOT NULL AND (own.rank <= $top_k OR own.importance IS NULL) AS chosen
WHERE chosen OR known IS NOT NULL
RETURN s.name AS symptom, own.importance AS importance, own.rank AS rank,
       CASE WHEN known IS NULL THEN 'extra' WHEN chosen THEN 'shared' ELSE 'missed' END AS status
ORDER BY rank, symptom
