// Every mapping between two terms.
MATCH (subject:Hkgdb)-[m:MATCHES]->(object:Hkgdb)
RETURN subject.id AS subject, m.predicate AS predicate, object.id AS object,
       m.justification AS justification
