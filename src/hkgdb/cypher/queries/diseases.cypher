// Which diseases have a symptom?
// $symptom: a symptom
// $graph = "noisy_or_ed": a loaded graph
// $limit = 25: the most rows to return
MATCH (d)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s:Hkgdb {id: $symptom})
RETURN d.name AS disease, e.importance AS importance, e.rank AS rank,
       e.cooccurrences AS cooccurrences
ORDER BY importance DESC, disease LIMIT toInteger($limit)
