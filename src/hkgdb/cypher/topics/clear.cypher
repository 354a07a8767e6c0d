// Empty a topic set. Its own node stays and is set first: that lock keeps readers out.
MERGE (s:Hkgdb {id: $properties.id})
SET s:TopicSet, s = $properties
WITH s
MATCH (member:Hkgdb)-[:IN_SET]->(s)
DETACH DELETE member
