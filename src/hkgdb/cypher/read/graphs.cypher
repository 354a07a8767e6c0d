// Every loaded graph.
MATCH (g:Hkgdb:Graph)
RETURN properties(g) AS node
