// What are a disease's symptoms?
// $disease: a disease
// $graph = "noisy_or_ed": a loaded graph
// $limit = 25: the most rows to return
MATCH (d:Hkgdb {id: $disease})-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
RETURN s.name AS symptom, e.importance AS importance, e.rank AS rank,
       e.cooccurrences AS cooccurrences
ORDER BY rank LIMIT toInteger($limit)
