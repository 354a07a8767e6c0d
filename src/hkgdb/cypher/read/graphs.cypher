// Every loaded graph, with the dataset that it was learned from.
MATCH (g:Hkgdb:Graph)
OPTIONAL MATCH (g)-[:LEARNED_FROM]->(dataset:Hkgdb)
RETURN properties(g) AS node, properties(dataset) AS dataset
