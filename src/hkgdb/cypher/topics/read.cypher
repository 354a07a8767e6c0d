// Each topic of a set, with all that is known of it.
MATCH (t:Topic)-[:IN_SET]->(:Hkgdb {id: $id})
RETURN properties(t) AS topic,
       [(t)-[:HAS_FEATURE]->(f) | f.name] AS features,
       COLLECT {
         MATCH (r)-[e:SCORED]->(t) WITH r, e ORDER BY r.name
         RETURN r {.form, .subset, .aggregate, .model, bpref: e.bpref}
       } AS scores,
       COLLECT {
         MATCH (t)-[m:MENTIONS]->(c) WITH c, m ORDER BY c.id, m.assertion
         RETURN [split(c.id, ':')[0], c.name, m.assertion]
       } AS mentions
ORDER BY topic.name
