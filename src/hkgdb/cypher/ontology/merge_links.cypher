// Write the links of the concepts that are loaded, as reloading each of their graphs would.
UNWIND $links AS link
MATCH (g:Hkgdb:Graph)-[:COVERS]->(c:Hkgdb {id: link.concept})
WITH link, c, g ORDER BY g.name
WITH link, c, collect(g.name) AS graphs
MERGE (t:Hkgdb {id: link.term}) ON CREATE SET t:Term
MERGE (c)-[m:MAPS_TO]->(t)
SET m.predicate = link.predicate, m.justification = link.justification, m.graphs = graphs
