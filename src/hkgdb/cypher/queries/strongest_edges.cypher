// What are a graph's most important edges?
// $graph = "noisy_or_ed": a loaded graph
// $limit = 25: the most rows to return
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
RETURN d.name AS disease, s.name AS symptom, e.importance AS importance,
       e.cooccurrences AS cooccurrences
ORDER BY importance DESC, disease, symptom LIMIT toInteger($limit)
