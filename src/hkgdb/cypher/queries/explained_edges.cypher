// Which of a graph's edges does another disease, age or sex explain?
// $graph = "noisy_or_ed": a loaded graph
// $limit = 25: the most rows to return
MATCH (d:Hkgdb)-[e:HAS_SYMPTOM {graph: $graph}]->(s) USING INDEX SEEK e:HAS_SYMPTOM(graph)
WHERE e.explained_by IS NOT NULL
RETURN d.name AS disease, s.name AS symptom, e.importance AS importance,
       e.explained_by AS explained_by
ORDER BY importance DESC, disease, symptom LIMIT toInteger($limit)
