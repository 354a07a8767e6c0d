// Each topic set, with the names of its topics.
MATCH (s:Hkgdb) WHERE s.id STARTS WITH 'topics:' AND s:TopicSet
RETURN properties(s) AS `set`, [(t:Topic)-[:IN_SET]->(s) | t.name] AS topics
