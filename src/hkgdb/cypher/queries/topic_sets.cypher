// Which topic sets are loaded?
MATCH (s:Hkgdb) WHERE s.id STARTS WITH 'topics:' AND s:TopicSet
RETURN s.name AS topic_set, s.simulated AS simulated,
       COUNT { (:Topic)-[:IN_SET]->(s) } AS topics, COUNT { (:Run)-[:IN_SET]->(s) } AS runs
ORDER BY topic_set
