// Record where an ontology or a mapping set came from.
MERGE (s:Hkgdb {id: $source.id})
SET s:Ontology, s = $source
