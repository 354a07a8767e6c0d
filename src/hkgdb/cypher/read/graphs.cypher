// The store's node, and every loaded graph with the dataset that it was learned from.
MATCH (g:Graph|Store) WHERE g:Hkgdb
OPTIONAL MATCH (g)-[:LEARNED_FROM]->(dataset:Hkgdb)
RETURN properties(g) AS node, properties(dataset) AS dataset
