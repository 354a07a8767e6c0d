// Binds c to the concept whose id starts with prefix, by id, name or else synonym, in a graph if any is.
MATCH (c:Hkgdb) USING INDEX SEEK c:Hkgdb(id)
WHERE c.id STARTS WITH CASE WHEN name STARTS WITH prefix THEN name ELSE prefix END
  AND (c.id IN [name, prefix + name] OR name IN c.synonyms)
WITH c ORDER BY EXISTS { (c)<-[:COVERS]-() } DESC, c.id IN [name, prefix + name] DESC, c.id LIMIT 1
