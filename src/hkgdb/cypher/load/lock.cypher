// Hold these nodes until the transaction ends. Setting a property is how Cypher takes a lock.
UNWIND $ids AS id
MATCH (n:Hkgdb {id: id})
SET n.lock = true
REMOVE n.lock
