// The imported ontologies and mapping sets.
MATCH (s:Hkgdb:Ontology)
RETURN properties(s) AS source
ORDER BY s.format, s.name
