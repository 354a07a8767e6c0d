// Remove the shared nodes that nothing is attached to. Terms of an imported ontology have names.
MATCH (n:Hkgdb)
WHERE (n:Disease OR n:Symptom OR n:Dataset OR (n:Term AND n.name IS NULL)) AND NOT (n)--()
DELETE n
