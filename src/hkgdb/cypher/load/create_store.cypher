// Mark the database as set up, in this format.
MERGE (store:Hkgdb {id: $id})
ON CREATE SET store:Store, store.format_version = $format_version
