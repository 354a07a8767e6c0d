// Which symptoms belong to the most diseases?
// $graph = "noisy_or_ed": a loaded graph
// $top_k = 25: how many of each disease's most important edges count
// $limit = 25: the most rows to return
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM {graph: $graph}]->(s)
USING INDEX SEEK e:HAS_SYMPTOM(graph) USING INDEX SEEK e:KNOWN_SYMPTOM(graph)
WHERE e.rank <= $top_k OR e.importance IS NULL
RETURN s.name AS symptom, count(d) AS diseases, avg(e.importance) AS mean_importance
ORDER BY diseases DESC, symptom LIMIT toInteger($limit)
