// The properties of the nodes with these ids.
UNWIND $ids AS id
MATCH (n:Hkgdb {id: id})
RETURN properties(n) AS node
