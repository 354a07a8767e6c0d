// Every concept of a loaded graph, with the graphs that cover it and its links.
MATCH (g:Hkgdb:Graph)-[:COVERS]->(c)
WITH c, collect(g.name) AS graphs
RETURN CASE WHEN c:Disease THEN 'disease' ELSE 'symptom' END AS kind, c.name AS name, graphs,
       [(c)-[m:MAPS_TO]->(t) | [t.id, m.predicate, m.justification]] AS links
ORDER BY c.id
