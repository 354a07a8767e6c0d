// Add a set's topics, features and runs.
MATCH (s:Hkgdb {id: $id})
FOREACH (row IN $topics | CREATE (n:Hkgdb:Topic)-[:IN_SET]->(s) SET n = row)
FOREACH (row IN $features | CREATE (n:Hkgdb:Feature)-[:IN_SET]->(s) SET n = row)
FOREACH (row IN $runs | CREATE (n:Hkgdb:Run)-[:IN_SET]->(s) SET n = row)
