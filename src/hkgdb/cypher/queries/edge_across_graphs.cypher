// What does each graph that covers the disease say about one edge?
// $disease: a disease
// $symptom: a symptom
MATCH (d:Hkgdb {id: $disease}), (s:Hkgdb {id: $symptom})
WITH d, [(d)-[e:HAS_SYMPTOM|KNOWN_SYMPTOM]->(s) | e] AS edges
MATCH (g:Hkgdb:Graph)-[:COVERS]->(d)
WITH g, [e IN edges WHERE e.graph = g.name][0] AS e
RETURN g.name AS graph, g.kind AS kind, g.model_labelled AS model_labelled,
       e IS NOT NULL AS has_edge, e.importance AS importance, e.rank AS rank
ORDER BY graph
