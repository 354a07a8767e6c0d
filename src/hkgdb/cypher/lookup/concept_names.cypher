// What are the names of the concepts of one kind?
MATCH (c:Hkgdb) WHERE c.id STARTS WITH $kind + ':'
RETURN c.name AS name
