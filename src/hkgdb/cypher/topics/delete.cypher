// Remove a topic set with its topics, features and runs.
MATCH (s:Hkgdb {id: $id})
SET s.lock = true
WITH s, [(member:Hkgdb)-[:IN_SET]->(s) | member] AS members
FOREACH (member IN members | DETACH DELETE member)
DETACH DELETE s
