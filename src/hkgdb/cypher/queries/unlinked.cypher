// Which of a graph's concepts have no ontology term?
// $graph = "noisy_or_ed": a loaded graph
MATCH (:Hkgdb {id: 'graph:' + $graph})-[:COVERS]->(c)
WHERE NOT (c)-[:MAPS_TO]->()
RETURN CASE WHEN c:Disease THEN 'disease' ELSE 'symptom' END AS kind, c.name AS name
ORDER BY kind, name
