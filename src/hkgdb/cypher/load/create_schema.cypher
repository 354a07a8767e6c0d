// The constraint and indexes that hkgdb relies on.
CREATE CONSTRAINT hkgdb_id IF NOT EXISTS FOR (n:Hkgdb) REQUIRE n.id IS UNIQUE;
CREATE INDEX hkgdb_has_symptom IF NOT EXISTS FOR ()-[e:HAS_SYMPTOM]-() ON (e.graph);
CREATE INDEX hkgdb_known_symptom IF NOT EXISTS FOR ()-[e:KNOWN_SYMPTOM]-() ON (e.graph);
CREATE INDEX hkgdb_occurs_with IF NOT EXISTS FOR ()-[e:OCCURS_WITH]-() ON (e.graph);
CREATE INDEX hkgdb_covers IF NOT EXISTS FOR ()-[e:COVERS]-() ON (e.graph);
CALL db.awaitIndexes(3600)
