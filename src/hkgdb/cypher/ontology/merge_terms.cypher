// Write terms with their properties.
UNWIND $terms AS term
MERGE (t:Hkgdb {id: term.id})
SET t:Term, t = term
