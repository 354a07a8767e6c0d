// Remove the shared nodes that nothing uses. A concept in use keeps its ancestors, and the terms
// of an imported ontology have names.
MATCH (leaf:Disease|Symptom|Dataset|Term)
WHERE COUNT { (leaf)--() } = CASE WHEN leaf:Term THEN 0 ELSE COUNT { (leaf)-[:IS_A]->() } END
  AND leaf:Hkgdb AND NOT (leaf:Term AND leaf.name IS NOT NULL)
MATCH (leaf)-[:IS_A*0..]->(n:Hkgdb)
WITH DISTINCT n
WHERE NOT EXISTS { (n)<-[:IS_A*0..]-()-[:!IS_A]-() }
DETACH DELETE n
