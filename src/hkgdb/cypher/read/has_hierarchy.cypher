// One row if any ontology term has a parent.
MATCH (:Hkgdb)-[:IS_A]->()
RETURN true AS found
LIMIT 1
