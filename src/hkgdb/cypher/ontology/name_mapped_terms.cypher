// Name each term outside the imported ontologies as its mappings do; with none, it has no name.
MATCH (t:Hkgdb:Term)
WHERE t.ontology IS NULL
OPTIONAL MATCH (t)-[m:MATCHES]-()
WITH t, min(CASE startNode(m) WHEN t THEN m.subject_label ELSE m.object_label END) AS name
WHERE coalesce(name, '') <> coalesce(t.name, '')
SET t.name = name
