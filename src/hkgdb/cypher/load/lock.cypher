// Hold these nodes until the transaction ends. Setting a property is how Cypher takes a lock.
UNWIND $ids AS id
MATCH (n:Hkgdb {id: id})
SET n.lock = true
REMOVE n.lock
WITH count(*) AS locked
MATCH (store:Hkgdb {id: $store})
RETURN locked, store.format_version AS format_version
